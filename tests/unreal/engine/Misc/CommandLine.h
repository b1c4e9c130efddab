#pragma once

// Evidence: Tempo, ue-mcp.

#include "CoreMinimal.h"

struct FCommandLine {
  static const TCHAR* Get() { return *StandInText; }

  static inline FString StandInText;
};
