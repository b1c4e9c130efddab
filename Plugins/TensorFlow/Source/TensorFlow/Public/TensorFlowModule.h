#pragma once

#include "Containers/Ticker.h"
#include "CoreMinimal.h"
#include "Modules/ModuleManager.h"

TENSORFLOW_API DECLARE_LOG_CATEGORY_EXTERN(LogTensorFlow, Log, All);

class FTensorFlowHost;

/** News of an install or a command. The last one is not Running. */
struct FTensorFlowProgress {
  enum class EState : uint8 { Running, Succeeded, Failed };

  EState State = EState::Running;
  FString Text;
  float Fraction = -1;  // From 0 to 1, or -1 where it is not known.
};

DECLARE_MULTICAST_DELEGATE_OneParam(FTensorFlowProgressEvent, const FTensorFlowProgress&);

/** Owns the Python that all components share. Game thread only, and nothing here waits. */
class TENSORFLOW_API FTensorFlowModule : public IModuleInterface {
 public:
  static FTensorFlowModule& Get();

  void StartupModule() override;
  void ShutdownModule() override;

  /** Installs the packages, starts Python and imports TensorFlow, so that the first play need not. */
  void Preload();

  /** Runs Python in the scripts' interpreter. The output goes to the log. */
  void RunConsole(const FString& Code);

  /** Ends Python's child processes. Live scripts get an error and are set up again. */
  void RestartPython();

  /** Runs `tfue ARGUMENTS`, with its output in the log. False if another command still runs. */
  bool RunCommand(const TArray<FString>& Arguments);

  /** For this module's own classes. */
  FTensorFlowHost& GetHost() const { return *Host; }

  FTensorFlowProgressEvent OnInstallProgress;
  FTensorFlowProgressEvent OnCommandProgress;

 private:
  TSharedPtr<FTensorFlowHost> Host;
  FTSTicker::FDelegateHandle TickHandle;
  FDelegateHandle ExitHandle;
};
