#pragma once

// Evidence: LuaMachine.

#include "HAL/IConsoleManager.h"

struct IModularFeatures {
  static IModularFeatures& Get() {
    static IModularFeatures Features;
    return Features;
  }
  void RegisterModularFeature(FName, IConsoleCommandExecutor* Feature) { StandInConsole = Feature; }
  void UnregisterModularFeature(FName, IConsoleCommandExecutor*) { StandInConsole = nullptr; }

  IConsoleCommandExecutor* StandInConsole = nullptr;
};
