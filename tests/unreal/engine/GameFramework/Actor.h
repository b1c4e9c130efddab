#pragma once

// Evidence: Tempo, Cog, UnrealRoboticsLab.

#include "Components/SceneComponent.h"

class AActor : public UObject {
  STAND_IN_CLASS(AActor, UObject)
  virtual void Tick(float) {}
  bool HasActorBegunPlay() const { return bBegun; }
  void DispatchBeginPlay() { BeginPlay(); }
  bool Destroy() { return StandInEnd(EEndPlayReason::Destroyed), true; }
  USceneComponent* GetRootComponent() const { return RootComponent; }
  template <typename T>
  T* FindComponentByClass() const {
    for (UActorComponent* Component : StandInComponents) {
      if (T* Found = Cast<T>(Component)) return Found;
    }
    return nullptr;
  }

  FActorComponentTickFunction PrimaryActorTick;
  TArray<FName> Tags;

  void StandInEnd(EEndPlayReason::Type Reason);
  TArray<UActorComponent*> StandInComponents;

 protected:
  // These pass on to the components.
  virtual void BeginPlay();
  virtual void EndPlay(const EEndPlayReason::Type Reason);

  TObjectPtr<USceneComponent> RootComponent;

 private:
  bool bBegun = false;
};
