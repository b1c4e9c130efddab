#pragma once

#include "CoreMinimal.h"
#include "Engine/DeveloperSettings.h"
#include "Engine/EngineTypes.h"
#include "UObject/SoftObjectPath.h"
#include "TensorFlowSettings.generated.h"

/** Project Settings > Plugins > TensorFlow. A change takes effect at the next play. Packages are in upymodule.json. */
UCLASS(Config = Game, DefaultConfig, meta = (DisplayName = "TensorFlow"))
class TENSORFLOW_API UTensorFlowSettings : public UDeveloperSettings {
  GENERATED_BODY()

 public:
  FName GetCategoryName() const override { return TEXT("Plugins"); }

  /** A Python 3.11 to 3.14 to build the environment from. Leave it empty to use the engine's own. */
  UPROPERTY(Config, EditAnywhere, Category = "Python", meta = (RelativeToGameDir))
  FFilePath BasePython;

  /** Run scripts with that Python's own packages, and install nothing. */
  UPROPERTY(Config, EditAnywhere, Category = "Python")
  bool bUsePythonAsIs = false;

  /** Install the packages and import TensorFlow in the background when the editor opens. */
  UPROPERTY(Config, EditAnywhere, Category = "Python")
  bool bPreloadInEditor = true;

  /** While playing in the editor, saving a script or one of its helper modules reloads it. */
  UPROPERTY(Config, EditAnywhere, Category = "Scripts")
  bool bReloadScriptsInEditor = true;

  /** How long training and calls may go on after End Play, or when the game quits. A save gets up to five minutes. */
  UPROPERTY(Config, EditAnywhere, Category = "Scripts", meta = (ClampMin = "0"))
  float GraceSeconds = 5;

  /** A call that takes longer is logged with the script's Python stack. */
  UPROPERTY(Config, EditAnywhere, Category = "Scripts", meta = (ClampMin = "1"))
  float StallReportSeconds = 30;

  /** Let a Python debugger attach through debugpy. Any program on this machine can. Never in a packaged game. */
  UPROPERTY(Config, EditAnywhere, Category = "Debugging")
  bool bAllowDebugger = false;

  UPROPERTY(Config, EditAnywhere, Category = "Debugging", meta = (ClampMin = "0", ClampMax = "65535"))
  int32 DebuggerPort = 5678;

  /** Load scripts only once a debugger has attached. The game itself goes on. */
  UPROPERTY(Config, EditAnywhere, Category = "Debugging")
  bool bWaitForDebugger = false;
};
