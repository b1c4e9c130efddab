#pragma once

// Evidence: Llama-Unreal, SocketIOClient-Unreal and UnrealRoboticsLab; Epic's pages on FBulkData and FRenderTarget.

#include "Math/Float16Color.h"
#include "RHIResources.h"
#include "RHITypes.h"
#include "RenderingThread.h"

enum EBulkDataLockFlags { LOCK_READ_ONLY = 1, LOCK_READ_WRITE = 2 };

class FByteBulkData {
 public:
  void* Lock(uint32) { return check(!std::exchange(bLocked, true)), StandInBytes.GetData(); }
  const void* LockReadOnly() { return Lock(LOCK_READ_ONLY); }
  void Unlock() { check(std::exchange(bLocked, false)); }
  bool IsBulkDataLoaded() const { return !StandInBytes.IsEmpty(); }
  int64 GetBulkDataSize() const { return StandInBytes.Num(); }

  TArray<uint8> StandInBytes;

 private:
  bool bLocked = false;
};

struct FTexture2DMipMap {
  uint16 SizeX = 0, SizeY = 0;
  FByteBulkData BulkData;
};

// Evidence: cesium-unreal, SocketIOClient-Unreal.
class FTextureResource {
 public:
  FRHITexture* GetTextureRHI() { return check(StandIn::bIsRenderThread), &StandInTexture; }

  FRHITexture StandInTexture;
};

class FTextureRenderTargetResource {
 public:
  bool ReadLinearColorPixels(TArray<FLinearColor>& Out, FReadSurfaceDataFlags Flags) {
    TArray<float> Reds;
    if (Flags.StandInMode != RCM_MinMax || !Read(Reds, PF_R32_FLOAT)) return false;
    for (const float Red : Reds) Out.Add({Red, 0, 0, 1});
    return true;
  }
  bool ReadPixels(TArray<FColor>& Out) { return Read(Out, PF_B8G8R8A8); }
  // Evidence: UnrealCV, which reads depths far above 1 with it.
  bool ReadFloat16Pixels(TArray<FFloat16Color>& Out) { return Read(Out, PF_FloatRGBA); }
  FRHITexture* GetRenderTargetTexture() { return check(StandIn::bIsRenderThread), &StandInTexture; }

  FRHITexture StandInTexture;
  int32 StandInStalls = 0;

 private:
  template <typename T>
  bool Read(TArray<T>& Out, EPixelFormat Format) {
    ++StandInStalls;
    FlushRenderingCommands();
    StandIn::FrameNumber += 2;                    // The GPU catches up.
    check(StandInTexture.GetFormat() == Format);  // Nothing is converted here.
    Out.SetNumUninitialized(StandInTexture.StandInSize.X * StandInTexture.StandInSize.Y);
    FMemory::Memcpy(Out.GetData(), StandInTexture.StandInBytes.GetData(), sizeof(T) * Out.Num());
    return true;
  }
};
