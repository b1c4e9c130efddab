#pragma once

#include "CoreMinimal.h"

struct FCoreDelegates {
  static inline FSimpleMulticastDelegate OnPreExit;  // Evidence: open projects.
};
