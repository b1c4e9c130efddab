#pragma once

#include "CoreMinimal.h"

struct FApp {
  static bool CanEverRender() { return bStandInCanRender; }  // Evidence: cesium-unreal.
  static bool IsUnattended() { return bStandInUnattended; }  // Evidence: UEGitPlugin.

  // Evidence: CARLA, Tempo, Epic's page on UseFixedTimeStep, and open projects that record at a fixed step.
  static double GetDeltaTime() { return StandInFixedDelta; }
  static double GetFixedDeltaTime() { return StandInFixedDelta; }
  static void SetFixedDeltaTime(double Seconds) { StandInFixedDelta = Seconds; }
  static bool UseFixedTimeStep() { return bStandInFixed; }
  static void SetUseFixedTimeStep(bool bFixed) { bStandInFixed = bFixed; }

  static inline double StandInFixedDelta = 1.0 / 30;
  static inline bool bStandInFixed = false;
  static inline bool bStandInCanRender = true, bStandInUnattended = true;
};
