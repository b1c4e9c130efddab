#pragma once

// Evidence: Tempo, UnrealRoboticsLab, ue-mcp.

#include "Engine/World.h"

struct FWorldContext {
  UWorld* World() const { return StandInWorld; }
  void SetCurrentWorld(UWorld*) {}

  UWorld* StandInWorld = nullptr;
};

struct UEngine {
  const TArray<FWorldContext>& GetWorldContexts() const { return StandInContexts; }
  // CreateWorld and DestroyWorld keep the contexts here.
  FWorldContext& CreateNewWorldContext(EWorldType::Type) { return StandInContexts.Last(); }
  void DestroyWorldContext(UWorld*) {}

  TArray<FWorldContext> StandInContexts;
};
inline UEngine* GEngine = new UEngine;
