#pragma once

#include "Engine/EngineBaseTypes.h"
#include "GenericPlatform/GenericPlatformInputDeviceMapper.h"
#include "InputCoreTypes.h"

namespace StandIn {

struct FKeyInput {
  FKeyInput(const FKey& Key, EInputEvent Event, double Amount, FInputDeviceId Device) : StandInDevice(Device) {
    const TCHAR* const Verbs[] = {TEXT("press"), TEXT("release"), TEXT("sample")};
    StandInText = FString::Printf(TEXT("%s %s %g"), Verbs[Event], *Key.StandInName, Amount);
  }

  FString StandInText;
  FInputDeviceId StandInDevice;
};

}  // namespace StandIn
