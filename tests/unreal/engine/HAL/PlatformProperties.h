#pragma once

#include "HAL/Platform.h"

struct FPlatformProperties {
  static bool RequiresCookedData() { return bStandInCooked; }  // Evidence: Tempo.

  static inline bool bStandInCooked = false;
};
