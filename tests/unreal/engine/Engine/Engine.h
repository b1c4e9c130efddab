#pragma once

// Evidence: Tempo, UnrealRoboticsLab, ue-mcp.

#include "Engine/World.h"

struct FWorldContext {
  UWorld* World() const { return StandInWorld; }

  UWorld* StandInWorld = nullptr;
};

struct UEngine {
  const TArray<FWorldContext>& GetWorldContexts() const { return StandInContexts; }

  TArray<FWorldContext> StandInContexts;
};
inline UEngine* GEngine = new UEngine;
