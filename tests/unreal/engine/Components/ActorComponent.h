#pragma once

// Evidence: ALS-Refactored, Cog, Tempo.

#include "Engine/EngineTypes.h"

class AActor;

class UActorComponent : public UObject {
  STAND_IN_CLASS(UActorComponent, UObject)
  virtual void BeginPlay() { bBegun = true; }
  virtual void EndPlay(const EEndPlayReason::Type) { bBegun = false; }
  virtual void TickComponent(float, ELevelTick, FActorComponentTickFunction*) {}
  void SetComponentTickEnabled(bool bEnabled) { bStandInTicks = bEnabled; }
  bool HasBegunPlay() const { return bBegun; }
  AActor* GetOwner() const { return StandInOwner; }
  /// Begins play if the owner has.
  void RegisterComponent();
  void DestroyComponent();
  void MarkRenderStateDirty() {}

  FActorComponentTickFunction PrimaryComponentTick;
  AActor* StandInOwner = nullptr;
  bool bStandInTicks = true;

 private:
  bool bBegun = false;
};
