#pragma once

// Evidence: Tempo, Cog.

#include "Components/ActorComponent.h"

class USceneComponent : public UActorComponent {
  STAND_IN_CLASS(USceneComponent, UActorComponent)
  void SetupAttachment(USceneComponent* Parent) { StandInParent = Parent; }
  void UpdateComponentToWorld() {}
  void SetRelativeLocation(FVector Location) { StandInLocation = Location; }
  void SetRelativeRotation(FRotator Rotation) { StandInRotation = Rotation; }
  void SetRelativeScale3D(FVector Scale) { StandInScale = Scale; }

  // Here every component has the place of its actor.
  FVector GetComponentLocation() const;
  FRotator GetComponentRotation() const;

  USceneComponent* StandInParent = nullptr;
  FVector StandInLocation{0, 0, 0}, StandInScale{1, 1, 1};
  FRotator StandInRotation{0, 0, 0};
};
