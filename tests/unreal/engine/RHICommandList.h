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
};
