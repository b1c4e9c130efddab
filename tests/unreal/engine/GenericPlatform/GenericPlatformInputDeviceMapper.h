#pragma once

// Evidence: open projects that simulate a player's input.

#include "CoreMinimal.h"

struct FPlatformUserId {
  int32 StandInIndex;
};

struct FInputDeviceId {
  int32 StandInOwner = -1;
};

struct IPlatformInputDeviceMapper {
  static IPlatformInputDeviceMapper Get() { return {}; }
  FInputDeviceId GetPrimaryInputDeviceForUser(FPlatformUserId User) const { return {User.StandInIndex}; }
};
