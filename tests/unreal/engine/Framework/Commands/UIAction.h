#pragma once

// Evidence: UEGitPlugin.

#include "CoreMinimal.h"

using FExecuteAction = TDelegate<void()>;

struct FUIAction {
  explicit FUIAction(FExecuteAction In = {}) : ExecuteAction(In) {}
  FExecuteAction ExecuteAction;
};
