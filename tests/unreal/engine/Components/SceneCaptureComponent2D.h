#pragma once

// Evidence: UnrealRoboticsLab, Cosys-AirSim.

#include "Components/SceneComponent.h"

class UTextureRenderTarget2D;

class USceneCaptureComponent2D : public USceneComponent {
  STAND_IN_CLASS(USceneCaptureComponent2D, USceneComponent)
  /// Red is a pixel's column, green its row, and blue the actor's X. Depth is a metre for each column.
  void CaptureScene();

  TObjectPtr<UTextureRenderTarget2D> TextureTarget;
  TEnumAsByte<ESceneCaptureSource> CaptureSource;
  float FOVAngle = 90;
  bool bCaptureEveryFrame = true, bCaptureOnMovement = true, bAlwaysPersistRenderingState = false;
};
