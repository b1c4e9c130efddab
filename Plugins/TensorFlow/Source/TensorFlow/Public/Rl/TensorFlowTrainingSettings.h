#pragma once

#include "CoreMinimal.h"
#include "Engine/DeveloperSettings.h"
#include "TensorFlowTrainingSettings.generated.h"

/** Project Settings > Plugins > TensorFlow Training. A change takes effect at the next play. */
UCLASS(Config = Game, DefaultConfig, meta = (DisplayName = "TensorFlow Training"))
class TENSORFLOW_API UTensorFlowTrainingSettings : public UDeveloperSettings {
  GENERATED_BODY()

 public:
  FName GetCategoryName() const override { return TEXT("Plugins"); }

  /** Where a level with agents waits for a trainer: in the editor, or with -TfueTrain. -TfuePort=N overrides it. */
  UPROPERTY(Config, EditAnywhere, Category = "Training", meta = (ClampMin = "0", ClampMax = "65535"))
  int32 Port = 6025;

  /** How many ticks pass between two decisions. */
  UPROPERTY(Config, EditAnywhere, Category = "Training", meta = (ClampMin = "1"))
  int32 TicksPerStep = 4;

  /** While a trainer is connected, each tick lasts one second of game time divided by this. */
  UPROPERTY(Config, EditAnywhere, Category = "Training", meta = (ClampMin = "1"))
  int32 TicksPerSecond = 60;

  /** For a trainer that gives no seed. -1: another one each time. -TfueSeed=N overrides it. */
  UPROPERTY(Config, EditAnywhere, Category = "Training", meta = (ClampMin = "-1"))
  int32 Seed = -1;
};
