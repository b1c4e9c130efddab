#pragma once

#include "CoreMinimal.h"

class UWorld;

/// The engine's clock while a trainer has it. All is put back when this ends.
class FTensorFlowLockStep {
 public:
  explicit FTensorFlowLockStep(UWorld& InWorld);
  FTensorFlowLockStep(const FTensorFlowLockStep&) = delete;
  FTensorFlowLockStep& operator=(const FTensorFlowLockStep&) = delete;
  ~FTensorFlowLockStep();

  /// From the next frame, the world ticks by this much, without waiting for the wall clock.
  void Run(double DeltaSeconds);

  /// After a tick of a step. Warns, once, if the world stretched or shortened it.
  void CheckTick();

  /// Pauses the world, so that the editor can have a frame. False if the game refuses to pause.
  bool Hold();

 private:
  void Resume();

  UWorld& World;
  double OldDelta;
  bool bWasFixed;
  bool bWasThrottled;
  bool bIsHolding = false;
  bool bHasWarned = false;
};
