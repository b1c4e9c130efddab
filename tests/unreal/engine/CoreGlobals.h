#pragma once

// Evidence: Epic's page on RequestEngineExit.

#include "CoreMinimal.h"

namespace StandIn {
inline bool bExitRequested = false;
}

inline void RequestEngineExit(const TCHAR* /*Reason*/) {
  StandIn::bExitRequested = true;
}
