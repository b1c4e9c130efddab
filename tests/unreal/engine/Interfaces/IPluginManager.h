#pragma once

// Evidence: FlowGraph, Tempo.

#include "CoreMinimal.h"

struct IPlugin {
  FString GetBaseDir() const;
};

struct IPluginManager {
  static IPluginManager& Get() {
    static IPluginManager Manager;
    return Manager;
  }
  TSharedPtr<IPlugin> FindPlugin(const FString&) { return MakeShared<IPlugin>(); }
};
