#pragma once

// Evidence: Cog, and Epic's page on IEnhancedInputSubsystemInterface.

#include "EnhancedPlayerInput.h"
#include "InputAction.h"

class UInputModifier;
class UInputTrigger;

class UEnhancedInputLocalPlayerSubsystem : public UObject {
  STAND_IN_CLASS(UEnhancedInputLocalPlayerSubsystem, UObject)
  void InjectInputVectorForAction(const UInputAction* Action, FVector Value, const TArray<UInputModifier*>&,
                                  const TArray<UInputTrigger*>&) {
    StandInInjections.Add(FString::Printf(TEXT("%s %g %g"), *Action->GetName(), Value.X, Value.Y));
  }

  UEnhancedPlayerInput* GetPlayerInput() const { return GetMutableDefault<UEnhancedPlayerInput>(); }

  TArray<FString> StandInInjections;
};
