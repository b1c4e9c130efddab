#pragma once

// Evidence: GMCAbilitySystem, for GetActionValue; Epic's page on FInputActionValue.

#include <map>

#include "InputAction.h"

struct FInputActionValue {
  template <typename T>
  T Get() const {
    return StandInValue;
  }

  FVector StandInValue = FVector::ZeroVector;
};

class UEnhancedPlayerInput : public UObject {
  STAND_IN_CLASS(UEnhancedPlayerInput, UObject)
  FInputActionValue GetActionValue(const UInputAction* Action) const {
    const auto Found = StandInValues.find(Action);
    return Found == StandInValues.end() ? FInputActionValue() : FInputActionValue{Found->second};
  }

  std::map<const UInputAction*, FVector> StandInValues;
};
