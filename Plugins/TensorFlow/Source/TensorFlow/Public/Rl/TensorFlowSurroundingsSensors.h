#pragma once

#include <vector>

#include "Core/Rl/Surroundings.h"
#include "CoreMinimal.h"
#include "Rl/TensorFlowSensors.h"
#include "TensorFlowSurroundingsSensors.generated.h"

/** Finds the tagged actors around it. It leaves out its own actor, and any that is hidden. */
UCLASS(Abstract, ClassGroup = "TensorFlow")
class TENSORFLOW_API UTensorFlowSurroundingsSensor : public UTensorFlowSensor {
  GENERATED_BODY()

 public:
  /** Only actors with one of these tags are seen. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor")
  TArray<FName> DetectedTags;

 protected:
  tfue::Status RequireTags() const;

  /** `Radius` is in centimetres. */
  std::vector<tfue::Neighbour> FindNeighbours(float Radius, bool bAtAnyHeight) const;
};

/** Observes a list of the nearest actors: each one's location and velocity in metres, then 1 or 0 for each tag. */
UCLASS(ClassGroup = "TensorFlow", meta = (BlueprintSpawnableComponent))
class TENSORFLOW_API UTensorFlowNearbySensor : public UTensorFlowSurroundingsSensor {
  GENERATED_BODY()

 public:
  /** In centimetres. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor", meta = (ClampMin = "1"))
  float Range = 2000;

  /** Of more actors than this, the furthest are left out. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor", meta = (ClampMin = "1"))
  int32 Capacity = 16;

  tfue::Status Declare(std::vector<tfue::Field>& Fields) override;
  tfue::Status Sense(tfue::ObservationWriter& Out) override;
};

/** Observes a level grid around itself, seen from above with forward at the top. Each cell has 1 or 0 for each tag. */
UCLASS(ClassGroup = "TensorFlow", meta = (BlueprintSpawnableComponent))
class TENSORFLOW_API UTensorFlowGridSensor : public UTensorFlowSurroundingsSensor {
  GENERATED_BODY()

 public:
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor", meta = (ClampMin = "1", ClampMax = "1024"))
  int32 Rows = 11;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor", meta = (ClampMin = "1", ClampMax = "1024"))
  int32 Columns = 11;

  /** In centimetres. An actor marks the one cell that holds its location. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor", meta = (ClampMin = "1"))
  float CellSize = 100;

  tfue::Status Declare(std::vector<tfue::Field>& Fields) override;
  tfue::Status Sense(tfue::ObservationWriter& Out) override;
};
