#pragma once

// Evidence: Epic's page on programming subsystems.

#include "UObject/Object.h"

class UGameInstance : public UObject {
  STAND_IN_CLASS(UGameInstance, UObject)
  /// Here all game instances share one.
  template <typename T>
  T* GetSubsystem() const {
    return GetMutableDefault<T>();
  }
};
