#pragma once

#include <vector>

#include "Core/Rl/Hearing.h"
#include "CoreMinimal.h"
#include "Rl/TensorFlowSensors.h"
#include "TensorFlowHearingSensor.generated.h"

/** Observes how loud the sounds of Report Sound have been since the agent's last decision, by direction and pitch. */
UCLASS(ClassGroup = "TensorFlow", meta = (BlueprintSpawnableComponent))
class TENSORFLOW_API UTensorFlowHearingSensor : public UTensorFlowSensor {
  GENERATED_BODY()

 public:
  /** Clockwise from straight ahead, seen from above. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor", meta = (ClampMin = "1", ClampMax = "360"))
  int32 Directions = 8;

  /** Their centres go from the lowest frequency to the highest in equal ratios. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor", meta = (ClampMin = "1", ClampMax = "128"))
  int32 Bands = 4;

  /** In hertz. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor", meta = (ClampMin = "1"))
  float LowestFrequency = 100;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor", meta = (ClampMin = "1"))
  float HighestFrequency = 6400;

  /** Also hear the sounds whose Source is this sensor's actor. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor")
  bool bHearsOwnSounds = false;

  tfue::Status Declare(std::vector<tfue::Field>& Fields) override;
  tfue::Status Sense(tfue::ObservationWriter& Out) override;
  void BeforeEpisode() override;
  void AfterDecision() override { Decided = Observed; }

 private:
  tfue::Ear GetEar() const;

  // An observation that no decision follows is made again, and must then hold the same sounds.
  tfue::SoundLog::Cursor Decided;
  tfue::SoundLog::Cursor Observed;
};
