#pragma once

// Evidence: Cog, ue-mcp.

#include "UObject/Object.h"

enum class EInputActionValueType : uint8 { Boolean, Axis1D, Axis2D, Axis3D };

class UInputAction : public UObject {
  STAND_IN_CLASS(UInputAction, UObject)
  EInputActionValueType ValueType = EInputActionValueType::Boolean;
};
