#pragma once

// Evidence: Llama-Unreal, SocketIOClient-Unreal and UnrealRoboticsLab; Epic's pages on FBulkData and FRenderTarget.

#include "RHIResources.h"
#include "RenderingThread.h"

enum EBulkDataLockFlags { LOCK_READ_ONLY = 1, LOCK_READ_WRITE = 2 };

class FByteBulkData {
 public:
  void* Lock(uint32) { return check(!std::exchange(bLocked, true)), StandInBytes.GetData(); }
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

class FTextureRenderTargetResource {
 public:
  /// Only of an eight-bit target.
  bool ReadPixels(TArray<FColor>& Out) {
    check(StandInTexture.GetFormat() == PF_B8G8R8A8);
    Out = {reinterpret_cast<FColor*>(StandInTexture.StandInBytes.GetData()), StandInTexture.StandInBytes.Num() / 4};
    return ++StandInStalls, true;
  }
  FRHITexture* GetRenderTargetTexture() { return check(StandIn::bIsRenderThread), &StandInTexture; }

  FRHITexture StandInTexture;
  int32 StandInStalls = 0;
};
