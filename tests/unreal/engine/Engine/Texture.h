#pragma once

#include "PixelFormat.h"
#include "TextureResource.h"
#include "UObject/Object.h"

// Evidence: Llama-Unreal, Unreal_mcp.
class UTexture : public UObject {
  STAND_IN_CLASS(UTexture, UObject)
  FTextureResource* GetResource() { return bStandInUploaded ? &StandInGpuCopy : nullptr; }
  bool SRGB = true;
#if WITH_EDITORONLY_DATA
  struct {
    bool IsValid() const { return bStandInValid; }
    bool bStandInValid = false;
  } Source;
#endif

  bool bStandInUploaded = false;
  FTextureResource StandInGpuCopy;
};
