#pragma once

// Evidence: Epic's pages on the class, for 5.4 and later, and CARLA.

#include "RHICommandList.h"
#include "RenderingThread.h"

/// A copy is ready two frames later, with each row padded by three pixels.
class FRHIGPUTextureReadback {
 public:
  explicit FRHIGPUTextureReadback(FName) {}
  void EnqueueCopy(FRHICommandList&, FRHITexture* Source, const FIntVector& /*Position*/, uint32 /*Slice*/,
                   const FIntVector& Size) {
    check(StandIn::bIsRenderThread && !bLocked && (Pitch == 0 || Pitch == Size.X + 3));
    Pitch = Size.X + 3;
    const int32 Row = Source->StandInBytes.Num() / Size.Y, PaddedRow = Row / Size.X * Pitch;
    Bytes.Init(0xAB, PaddedRow * Size.Y);
    for (int32 Y = 0; Y < Size.Y; ++Y) FMemory::Memcpy(&Bytes[Y * PaddedRow], &Source->StandInBytes[Y * Row], Row);
    ReadyAt = StandIn::FrameNumber + 2;
  }
  bool IsReady() const { return StandIn::FrameNumber >= ReadyAt; }
  void* Lock(int32& OutPitch, int32*) {
    check(StandIn::bIsRenderThread && IsReady() && !std::exchange(bLocked, true));
    OutPitch = Pitch;
    return Bytes.GetData();
  }
  void Unlock() { bLocked = false; }

 private:
  TArray<uint8> Bytes;
  int32 Pitch = 0;
  int64 ReadyAt = 0;
  bool bLocked = false;
};
