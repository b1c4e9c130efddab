#pragma once

#include "Components/ActorComponent.h"
#include "CoreMinimal.h"
#include "TensorFlowFileComponent.generated.h"

/** Saves and reads files, and waits for the disk. A relative directory starts at the project's. Failures are logged. */
UCLASS(ClassGroup = "TensorFlow", meta = (BlueprintSpawnableComponent, DisplayName = "File Utility"))
class TENSORFLOW_API UTensorFlowFileComponent : public UActorComponent {
  GENERATED_BODY()

 public:
  /** Absolute, and ends in a slash, as do the other directories. */
  UFUNCTION(BlueprintPure, Category = "FileUtility")
  FString ProjectContentsDirectory() const;

  UFUNCTION(BlueprintPure, Category = "FileUtility")
  FString ProjectDirectory() const;

  UFUNCTION(BlueprintPure, Category = "FileUtility")
  FString ProjectSavedDirectory() const;

  /** The Saved directory, on every platform that the plugin runs on. */
  UFUNCTION(BlueprintPure, Category = "FileUtility")
  FString ExternalSaveDirectory() const;

  UFUNCTION(BlueprintPure, Category = "FileUtility")
  void SplitFullPath(const FString& InFullPath, FString& OutDirectory, FString& OutFileName) const;

  UFUNCTION(BlueprintPure, Category = "FileUtility")
  void ProjectRelativePath(const FString& InFullPath, FString& OutProjectRelativePath) const;

  /** Makes the directory and replaces the file. A failed save leaves the old file whole. */
  UFUNCTION(BlueprintCallable, Category = "FileUtility")
  bool SaveBytesToFile(const TArray<uint8>& Bytes, const FString& Directory, const FString& FileName,
                       bool bLogSave = false);

  UFUNCTION(BlueprintCallable, Category = "FileUtility")
  bool ReadBytesFromFile(const FString& Directory, const FString& FileName, TArray<uint8>& OutBytes);

  UFUNCTION(BlueprintCallable, Category = "FileUtility")
  bool SaveBytesToPath(const TArray<uint8>& Bytes, const FString& Path, bool bLogSave = false);

  UFUNCTION(BlueprintCallable, Category = "FileUtility")
  bool ReadBytesFromPath(const FString& Path, TArray<uint8>& OutBytes);
};
