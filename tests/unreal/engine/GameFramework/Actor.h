#pragma once

// Evidence: Tempo, Cog, UnrealRoboticsLab, Epic's page on DispatchBeginPlay.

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
  /// Last first, since the engine promises no order.
  template <typename T>
  void GetComponents(TArray<T*>& Out) const {
    Out.Reset();
    for (int32 Index = StandInComponents.Num() - 1; Index >= 0; --Index) {
      if (T* Found = Cast<T>(StandInComponents[Index])) Out.Add(Found);
    }
  }
  bool ActorHasTag(FName Tag) const { return Tags.Contains(Tag); }
  bool IsHidden() const { return bStandInHidden; }
  FVector GetActorLocation() const { return StandInLocation; }
  FRotator GetActorRotation() const { return StandInRotation; }
  FVector GetActorScale3D() const { return StandInActorScale; }
  void SetActorScale3D(FVector Scale) { StandInActorScale = Scale; }  // Evidence: UnrealEnginePython5.
  FVector GetActorForwardVector() const { return StandInRotation.RotateVector({1, 0, 0}); }
  FVector GetActorUpVector() const { return StandInRotation.RotateVector({0, 0, 1}); }
  FVector GetVelocity() const { return StandInVelocity; }
  bool SetActorLocationAndRotation(FVector Location, FRotator Rotation, bool /*bSweep*/, struct FHitResult*,
                                   ETeleportType) {
    return StandInLocation = Location, StandInRotation = Rotation, true;
  }

  FActorComponentTickFunction PrimaryActorTick;
  TArray<FName> Tags;

  void StandInEnd(EEndPlayReason::Type Reason);
  TArray<UActorComponent*> StandInComponents;
  FVector StandInLocation{0, 0, 0}, StandInVelocity{0, 0, 0}, StandInActorScale{1, 1, 1};
  FRotator StandInRotation{0, 0, 0};
  double StandInRadius = 0;  ///< Of the ball that line traces hit.
  bool bStandInHidden = false;

 protected:
  // These pass on to the components.
  virtual void BeginPlay();
  virtual void EndPlay(const EEndPlayReason::Type Reason);

  TObjectPtr<USceneComponent> RootComponent;

 private:
  bool bBegun = false;
};
