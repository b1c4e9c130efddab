#pragma once

// Evidence: Tempo, Cog.

#include "Components/ActorComponent.h"

class USceneComponent : public UActorComponent {
  STAND_IN_CLASS(USceneComponent, UActorComponent)
  void SetupAttachment(USceneComponent* Parent) { StandInParent = Parent; }

  USceneComponent* StandInParent = nullptr;
};
