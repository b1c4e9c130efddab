#pragma once

// Evidence: Cog, and Epic's page on FKey.

#include "CoreMinimal.h"

struct FKey {
  bool IsAnalog() const { return StandInName.Contains(TEXT("Axis")); }
  bool IsGamepadKey() const { return StandInName.StartsWith(TEXT("Gamepad")); }

  FString StandInName;
};
