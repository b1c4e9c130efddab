#pragma once

#include "CoreMinimal.h"

struct FApp {
  static bool CanEverRender() { return bStandInCanRender; }  // Evidence: cesium-unreal.
  static bool IsUnattended() { return bStandInUnattended; }  // Evidence: UEGitPlugin.

  static inline bool bStandInCanRender = true, bStandInUnattended = true;
};
