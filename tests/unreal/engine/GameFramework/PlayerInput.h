#pragma once

// Evidence: UnrealCV, Tempo, and Epic's pages on FInputKeyParams and InputAxisKeyMapping.

#include "Engine/EngineBaseTypes.h"
#include "InputCoreTypes.h"

struct FInputActionKeyMapping {
  FName ActionName;
  FKey Key;
};

struct FInputAxisKeyMapping {
  FName AxisName;
  FKey Key;
  float Scale = 1;
};

struct FInputKeyParams {
  FInputKeyParams(FKey Key, EInputEvent Event, double Delta, bool /*bGamepad*/)
      : StandInText(FString::Printf(TEXT("%s %s %g"), Event == IE_Pressed ? TEXT("press") : TEXT("release"),
                                    *Key.StandInName, Delta)) {}
  FInputKeyParams(FKey Key, double Delta, float /*DeltaTime*/, int32 /*Samples*/, bool /*bGamepad*/)
      : StandInText(FString::Printf(TEXT("sample %s %g"), *Key.StandInName, Delta)) {}

  FString StandInText;
};
