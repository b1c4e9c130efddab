#pragma once

#include "HAL/Platform.h"

struct FPlatformProperties {
  static bool RequiresCookedData() { return bStandInCooked; }  // Evidence: Epic's page on FGenericPlatformProperties.

  static inline bool bStandInCooked = false;
};
