#include "TensorFlowFileComponent.h"

#include "Core/Files/Files.h"
#include "Misc/FileHelper.h"
#include "Misc/Paths.h"
#include "TensorFlowCoreTypes.h"
#include "TensorFlowPaths.h"

FString UTensorFlowFileComponent::ProjectContentsDirectory() const {
  return FPaths::ConvertRelativePathToFull(FPaths::ProjectContentDir());
}

FString UTensorFlowFileComponent::ProjectDirectory() const {
  return FPaths::ConvertRelativePathToFull(FPaths::ProjectDir());
}

FString UTensorFlowFileComponent::ProjectSavedDirectory() const {
  return FPaths::ConvertRelativePathToFull(FPaths::ProjectSavedDir());
}

FString UTensorFlowFileComponent::ExternalSaveDirectory() const {
  return ProjectSavedDirectory();
}

void UTensorFlowFileComponent::SplitFullPath(const FString& InFullPath, FString& OutDirectory,
                                             FString& OutFileName) const {
  OutDirectory = FPaths::GetPath(InFullPath);
  OutFileName = FPaths::GetCleanFilename(InFullPath);
}

void UTensorFlowFileComponent::ProjectRelativePath(const FString& InFullPath, FString& OutProjectRelativePath) const {
  OutProjectRelativePath = InFullPath;
  FPaths::MakePathRelativeTo(OutProjectRelativePath, *ProjectDirectory());
}

bool UTensorFlowFileComponent::SaveBytesToFile(const TArray<uint8>& Bytes, const FString& Directory,
                                               const FString& FileName, bool bLogSave) {
  return SaveBytesToPath(Bytes, Directory / FileName, bLogSave);
}

bool UTensorFlowFileComponent::ReadBytesFromFile(const FString& Directory, const FString& FileName,
                                                 TArray<uint8>& OutBytes) {
  return ReadBytesFromPath(Directory / FileName, OutBytes);
}

bool UTensorFlowFileComponent::SaveBytesToPath(const TArray<uint8>& Bytes, const FString& Path, bool bLogSave) {
  using namespace TensorFlow;
  const FString FullPath = FullPathInProject(Path);
  if (!Succeeded(tfue::saveFile(ToUtf8(FullPath), ToSpan(Bytes)), TEXT("Save Bytes"))) return false;
  if (bLogSave) {
    UE_LOG(LogTensorFlow, Log, TEXT("Saved %d bytes to %s"), Bytes.Num(), *FullPath);
  }
  return true;
}

bool UTensorFlowFileComponent::ReadBytesFromPath(const FString& Path, TArray<uint8>& OutBytes) {
  const FString FullPath = TensorFlow::FullPathInProject(Path);
  // The engine's reader also sees inside a packaged game's archives.
  if (FFileHelper::LoadFileToArray(OutBytes, *FullPath)) return true;
  OutBytes.Reset();
  UE_LOG(LogTensorFlow, Warning, TEXT("Read Bytes: %s is missing or cannot be read."), *FullPath);
  return false;
}
