#pragma once

// Evidence: Cog, ue-mcp.

#include "GameFramework/Actor.h"

class AController : public AActor {
  STAND_IN_CLASS(AController, AActor)
  void SetControlRotation(const FRotator& Rotation) { StandInRotation = Rotation; }
};
