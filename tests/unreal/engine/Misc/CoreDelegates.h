#pragma once

#include "CoreMinimal.h"

struct FCoreDelegates {
  static inline FSimpleMulticastDelegate OnEnginePreExit;  // Evidence: Epic's page on FCoreDelegates.
};
