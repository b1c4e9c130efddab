#pragma once

// Evidence: ue-mcp, Tempo.

class AActor;

struct FHitResult {
  AActor* GetActor() const { return StandInActor; }
  float Distance = 0;

  AActor* StandInActor = nullptr;
};
