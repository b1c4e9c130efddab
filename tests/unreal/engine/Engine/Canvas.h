#pragma once

#include "Engine/EngineTypes.h"
#include "Engine/Texture2D.h"

class UCanvas : public UObject {
  STAND_IN_CLASS(UCanvas, UObject)
  // Evidence: Llama-Unreal, and the engine's Python API for the colour and the blend mode.
  void K2_DrawTexture(UTexture* Texture, FVector2D, FVector2D, FVector2D, FVector2D, FLinearColor, EBlendMode) {
    StandInTarget->StandInBytes = Cast<UTexture2D>(Texture)->StandInDrawn;
  }

  FRHITexture* StandInTarget = nullptr;
};
