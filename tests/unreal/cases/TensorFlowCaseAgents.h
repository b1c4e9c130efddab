#pragma once

#include <functional>

#include "CoreMinimal.h"
#include "GameFramework/Pawn.h"
#include "Rl/TensorFlowAgentComponent.h"
#include "TensorFlowCaseTypes.h"
#include "TensorFlowCaseAgents.generated.h"

/// A game that knows nothing of agents. It walks along X, and scores a point in each tick.
UCLASS()
class ATensorFlowCaseWalker : public APawn {
  GENERATED_BODY()

 public:
  ATensorFlowCaseWalker() { PrimaryActorTick.bCanEverTick = true; }

  void Tick(float DeltaSeconds) override {
    StandInVelocity = FVector(Speed, 0, 0);
    StandInLocation.X += Speed * DeltaSeconds;
    bArrived = ++Score >= Goal;
  }

  UPROPERTY()
  double Speed = 100;

  UPROPERTY()
  int32 Score = 5;

  UPROPERTY()
  uint8 Goal = 11;

  UPROPERTY()
  bool bArrived = false;

  UPROPERTY()
  FTensorFlowCasePlayer Stats;

  UPROPERTY()
  TArray<float> Charges = {0.5f, 0.25f};

  UPROPERTY()
  FString Title;

  UPROPERTY()
  TObjectPtr<AActor> Friend;
};

UCLASS()
class ATensorFlowCaseDirector : public AActor {
  GENERATED_BODY()

 public:
  ATensorFlowCaseDirector() { PrimaryActorTick.bCanEverTick = true; }
  void Tick(float DeltaSeconds) override { OnTick(); }

  std::function<void()> OnTick;
};

/// Overrides hooks as a Blueprint subclass would. Its action runs for three ticks.
UCLASS()
class UTensorFlowCaseSlowAgent : public UTensorFlowAgentComponent {
  GENERATED_BODY()

 public:
  void Observe_Implementation() override { SetObservation(TEXT("Ticks"), {static_cast<float>(Ticks)}); }
  float CalculateReward_Implementation() override { return ++Ticks, 0.5f; }
  bool IsActionRunning_Implementation() override { return Ticks % 3 != 0; }

  int32 Ticks = 0;
};
