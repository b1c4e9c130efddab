#pragma once

#include "PixelFormat.h"
#include "UObject/Object.h"

// Evidence: Llama-Unreal, Unreal_mcp.
class UTexture : public UObject {
  STAND_IN_CLASS(UTexture, UObject)
  void UpdateResource() { bStandInUploaded = true; }
  bool SRGB = true;

  bool bStandInUploaded = false;
};
