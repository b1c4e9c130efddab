#pragma once

// Evidence: Tempo, UnrealRoboticsLab.

#include "GameFramework/Actor.h"

class UWorld : public UObject {
  STAND_IN_CLASS(UWorld, UObject)
  static UWorld* CreateWorld(EWorldType::Type Type, bool bInformEngine);
  void DestroyWorld(bool bInformEngine);
  UWorld* GetWorld() const override { return const_cast<UWorld*>(this); }

  /// Begins play at once if the world has.
  template <typename T>
  T* SpawnActor() {
    T* Actor = NewObject<T>(this);
    Actor->AddToRoot();
    StandInActors.Add(Actor);
    if (bStandInPlaying) Actor->DispatchBeginPlay();
    return Actor;
  }

  void StandInBeginPlay();
  void StandInTick(float Delta);
  TArray<AActor*> StandInActors;
  bool bStandInPlaying = false;
};
