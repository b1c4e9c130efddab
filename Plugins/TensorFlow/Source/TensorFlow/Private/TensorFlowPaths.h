#pragma once

#include "CoreMinimal.h"
#include "Misc/Paths.h"

namespace TensorFlow {

/// A relative path starts at the project's folder, unless it is one of the engine's own, which start at its executable.
inline FString FullPathInProject(const FString& Path) {
  if (Path.StartsWith(TEXT("../../../"))) return FPaths::ConvertRelativePathToFull(Path);
  return FPaths::ConvertRelativePathToFull(FPaths::ConvertRelativePathToFull(FPaths::ProjectDir()), Path);
}

}  // namespace TensorFlow
