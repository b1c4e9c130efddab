#pragma once

// Evidence: UnrealRoboticsLab.

#include "UObject/Object.h"

class ULocalPlayer : public UObject {
  STAND_IN_CLASS(ULocalPlayer, UObject)
  /// Here all players share one.
  template <typename T>
  static T* GetSubsystem(const ULocalPlayer* Player) {
    return Player ? GetMutableDefault<T>() : nullptr;
  }
};
