#pragma once

// Evidence: ue-mcp.

#include "GameFramework/Actor.h"

class UMovementComponent : public UActorComponent {
  STAND_IN_CLASS(UMovementComponent, UActorComponent)
  void StopMovementImmediately() { GetOwner()->StandInVelocity = FVector::ZeroVector; }
};
