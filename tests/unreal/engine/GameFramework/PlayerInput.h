#pragma once

// Evidence: UnrealCV, Tempo, and Epic's pages on FInputKeyParams and InputAxisKeyMapping.

#include "Misc/EngineVersionComparison.h"
#include "StandIn/KeyInput.h"

struct FInputActionKeyMapping {
  FName ActionName;
  FKey Key;
};

struct FInputAxisKeyMapping {
  FName AxisName;
  FKey Key;
  float Scale = 1;
};

// Later engines deprecate it, and may drop it.
#if UE_VERSION_OLDER_THAN(5, 6, 0)
struct FInputKeyParams : StandIn::FKeyInput {
  FInputKeyParams(FKey Key, EInputEvent Event, double Delta, bool /*bGamepad*/, FInputDeviceId Device = {})
      : FKeyInput(Key, Event, Delta, Device) {}
  FInputKeyParams(FKey Key, double Delta, float /*DeltaTime*/, int32 /*Samples*/, bool /*bGamepad*/,
                  FInputDeviceId Device = {})
      : FKeyInput(Key, IE_Axis, Delta, Device) {}
};
#endif
