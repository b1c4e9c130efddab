#pragma once

// Evidence: ue-mcp, UnrealRoboticsLab, and Epic's pages on the two velocity setters.

#include "Components/SceneComponent.h"

class UMaterialInstanceDynamic;
class UMaterialInterface;

class UPrimitiveComponent : public USceneComponent {
  STAND_IN_CLASS(UPrimitiveComponent, USceneComponent)
  bool IsSimulatingPhysics() const { return false; }
  void SetAllPhysicsLinearVelocity(FVector) {}
  void SetAllPhysicsAngularVelocityInRadians(const FVector&) {}
  void SetCollisionEnabled(ECollisionEnabled::Type) {}
  UMaterialInstanceDynamic* CreateDynamicMaterialInstance(int32 /*Element*/, UMaterialInterface*) { return nullptr; }
};
