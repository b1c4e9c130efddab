#pragma once

// Evidence: Cog, and Epic's page on IEnhancedInputSubsystemInterface.

#include "InputAction.h"

class UInputModifier;
class UInputTrigger;

class UEnhancedInputLocalPlayerSubsystem : public UObject {
  STAND_IN_CLASS(UEnhancedInputLocalPlayerSubsystem, UObject)
  void InjectInputVectorForAction(const UInputAction* Action, FVector Value, const TArray<UInputModifier*>&,
                                  const TArray<UInputTrigger*>&) {
    StandInInjections.Add(FString::Printf(TEXT("%s %g %g"), *Action->GetName(), Value.X, Value.Y));
  }

  TArray<FString> StandInInjections;
};
