#pragma once

#include "CoreMinimal.h"

struct FCoreDelegates {
  static inline FSimpleMulticastDelegate OnPreExit;  // Evidence: getnamo's gist of exit delegates.
};
