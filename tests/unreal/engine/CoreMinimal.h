#pragma once

// Evidence: every open plugin.

#include "Containers/Array.h"
#include "Containers/Map.h"
#include "Containers/UnrealString.h"
#include "Delegates/Delegate.h"
#include "HAL/Platform.h"
#include "Logging/LogMacros.h"
#include "Math/UnrealMath.h"
#include "Templates/SharedPointer.h"

// Evidence: Tempo, UEGitPlugin.
inline bool GIsEditor = true;
inline bool IsRunningCommandlet() {
  return false;
}
