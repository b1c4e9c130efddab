#pragma once

// Evidence: Cosys-AirSim, ue-mcp.

#include "CoreMinimal.h"

class AActor;

#define SCENE_QUERY_STAT(Name) FName(#Name), 0

struct FCollisionQueryParams {
  FCollisionQueryParams(FName, int32 /*StatId*/, bool /*bTraceComplex*/, const AActor* Ignored)
      : StandInIgnored(Ignored) {}

  const AActor* StandInIgnored;
};
