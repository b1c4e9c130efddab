#pragma once

// Evidence: Epic's page on APlayerController::InputKey, and open projects that simulate input on 5.6 and later.

#include "Misc/EngineVersionComparison.h"
#include "StandIn/KeyInput.h"

#if !UE_VERSION_OLDER_THAN(5, 6, 0)
struct FInputKeyEventArgs : StandIn::FKeyInput {
  static FInputKeyEventArgs CreateSimulated(const FKey& Key, EInputEvent Event, float Amount, int32 /*Samples*/ = -1,
                                            FInputDeviceId Device = {}) {
    return {{Key, Event, Amount, Device}};
  }
};
#endif
