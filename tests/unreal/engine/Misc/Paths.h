#pragma once

// Evidence: Llama-Unreal, ue-mcp, SocketIOClient-Unreal.

#include "CoreMinimal.h"

/// Folders end in a slash and, as in the engine, are relative until converted.
struct FPaths {
  static FString EngineDir() { return TEXT("Engine/"); }
  static FString ProjectDir() { return TEXT("Project/"); }
  static FString ProjectContentDir() { return ProjectDir() + TEXT("Content/"); }
  static FString ProjectSavedDir() { return ProjectDir() + TEXT("Saved/"); }
  static bool IsRelative(const FString& Path);
  static FString ConvertRelativePathToFull(const FString& Path);
  static FString ConvertRelativePathToFull(const FString& Base, const FString& Path) {
    return IsRelative(Path) ? Base / Path : Path;
  }
  static FString GetPath(const FString& Path);
  static FString GetCleanFilename(const FString& Path);
  static bool MakePathRelativeTo(FString& Path, const TCHAR* Base);
  static bool FileExists(const FString& Path);
};
