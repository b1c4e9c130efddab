#pragma once

#include "CoreMinimal.h"

// Evidence: Tempo. It moved here from Engine/EngineTypes.h, so include both.
struct FFilePath {
  FString FilePath;
};
