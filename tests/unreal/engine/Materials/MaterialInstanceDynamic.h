#pragma once

// Evidence: UnrealRoboticsLab.

#include "Materials/MaterialInterface.h"

class UMaterialInstanceDynamic : public UMaterialInterface {
  STAND_IN_CLASS(UMaterialInstanceDynamic, UMaterialInterface)
  void SetVectorParameterValue(FName, FLinearColor) {}
};
