#pragma once

// Evidence: Epic's pages on UInputSettings.

#include "GameFramework/PlayerInput.h"

class UInputSettings : public UObject {
  STAND_IN_CLASS(UInputSettings, UObject)
  static UInputSettings* GetInputSettings() { return GetMutableDefault<UInputSettings>(); }
  const TArray<FInputAxisKeyMapping>& GetAxisMappings() const { return StandInAxes; }
  void GetActionMappingByName(const FName Name, TArray<FInputActionKeyMapping>& Out) const {
    for (const FInputActionKeyMapping& Each : StandInActions) {
      if (Each.ActionName == Name) Out.Add(Each);
    }
  }

  TArray<FInputAxisKeyMapping> StandInAxes;
  TArray<FInputActionKeyMapping> StandInActions;
};
