#pragma once

// Evidence: Tempo, CARLA.

#include "RHIResources.h"
#include "RHITypes.h"

enum class ERHIAccess { Unknown, CopySrc, SRVMask };

struct FRHITransitionInfo {
  FRHITransitionInfo(FRHITexture*, ERHIAccess, ERHIAccess) {}
};

class FRHICommandList {
 public:
  void Transition(const FRHITransitionInfo&) {}
};

class FRHICommandListImmediate : public FRHICommandList {
 public:
  // Evidence: cesium-unreal, whose tests get a 2D texture's bytes back this way, alpha included.
  void ReadSurfaceData(FRHITexture* Texture, FIntRect, TArray<FColor>& Out, FReadSurfaceDataFlags) {
    Out = Texture->StandInColors();
  }

  // Evidence: LexUI and Odyssey, and open projects that fill a render target this way. They free the bytes at once.
  void UpdateTexture2D(FRHITexture* Texture, uint32 /*Mip*/, const FUpdateTextureRegion2D& Region, uint32 Pitch,
                       const uint8* Bytes) {
    const auto Size = static_cast<int32>(Pitch * Region.Height);
    check(static_cast<int32>(Region.Width) == Texture->GetSizeXY().X && Size == Texture->StandInBytes.Num());
    FMemory::Memcpy(Texture->StandInBytes.GetData(), Bytes, static_cast<std::size_t>(Size));
  }
};
