#pragma once

// Evidence: Cog, cesium-unreal, and Epic's pages on FUpdateTextureRegion2D and FRenderTarget.

#include "CoreMinimal.h"

struct FUpdateTextureRegion2D {
  FUpdateTextureRegion2D(uint32, uint32, int32, int32, uint32 InWidth, uint32 InHeight)
      : Width(InWidth), Height(InHeight) {}
  uint32 Width, Height;
};

enum ERangeCompressionMode { RCM_UNorm, RCM_MinMax };
struct FReadSurfaceDataFlags {
  explicit FReadSurfaceDataFlags(ERangeCompressionMode Mode = RCM_UNorm) : StandInMode(Mode) {}
  void SetLinearToGamma(bool) {}
  ERangeCompressionMode StandInMode;
};
