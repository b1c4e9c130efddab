#pragma once

#include "CoreMinimal.h"

// Evidence: UEGitPlugin.
struct IFileManager {
  static IFileManager Get() { return {}; }
  bool Delete(const TCHAR* Path);
};
