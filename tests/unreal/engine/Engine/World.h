#pragma once

// Evidence: Tempo, UnrealRoboticsLab.

#include "GameFramework/Actor.h"

class UGameInstance;
class UWorldSubsystem;
struct FCollisionQueryParams;

struct FWorldDelegates {
  static inline StandIn::TNativeEvent<UWorld*, ELevelTick, float> OnWorldTickStart;
};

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

  /// Made on first use, where the engine makes it with the world.
  template <typename T>
  T* GetSubsystem() {
    for (UObject* Each : StandInSubsystems) {
      if (T* Found = Cast<T>(Each)) return Found;
    }
    return static_cast<T*>(StandInStart(NewObject<T>(this)));
  }

  float GetDeltaSeconds() const { return StandInDelta; }  // Evidence: Cog.
  double GetTimeSeconds() const { return StandInTime; }
  UGameInstance* GetGameInstance() const { return StandInGameInstance; }
  bool IsPaused() const { return bStandInPaused; }
  bool LineTraceSingleByChannel(FHitResult& Hit, const FVector& Start, const FVector& End, ECollisionChannel,
                                const FCollisionQueryParams& Query) const;

  UWorldSubsystem* StandInStart(UWorldSubsystem* Subsystem);
  TArray<UObject*> StandInSubsystems;
  bool bStandInPaused = false, bStandInCanPause = true;
  void StandInBeginPlay();
  void StandInTick(float Delta);
  TArray<AActor*> StandInActors;
  UGameInstance* StandInGameInstance = nullptr;
  float StandInDelta = 0;
  double StandInTime = 0;
  bool bStandInPlaying = false;
};
