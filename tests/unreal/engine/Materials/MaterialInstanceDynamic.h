#pragma once

// Evidence: UnrealRoboticsLab. Unconfirmed: that BasicShapeMaterial's parameter is named Color.

#include "Materials/MaterialInterface.h"

class UMaterialInstanceDynamic : public UMaterialInterface {
  STAND_IN_CLASS(UMaterialInstanceDynamic, UMaterialInterface)
  void SetVectorParameterValue(FName, FLinearColor) {}
};
