#pragma once

#include <vector>

#include "Components/SceneComponent.h"
#include "Core/Rl/AgentHooks.h"
#include "CoreMinimal.h"
#include "Engine/EngineTypes.h"
#include "TensorFlowSensors.generated.h"

class AActor;
class USceneCaptureComponent2D;
class UTextureRenderTarget2D;

/** Adds observations to the agent of its actor. An actor's sensors are read in the order of their names. */
UCLASS(Abstract, ClassGroup = "TensorFlow")
class TENSORFLOW_API UTensorFlowSensor : public USceneComponent {
  GENERATED_BODY()

 public:
  /** Read when a trainer connects. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor")
  bool bObserved = true;

  /** Appends the sensor's fields. */
  virtual tfue::Status Declare(std::vector<tfue::Field>& Fields) { return tfue::Done{}; }

  /** Writes each of them. */
  virtual tfue::Status Sense(tfue::ObservationWriter& Out) { return tfue::Done{}; }

  /** For a sensor that gathers over time: its arena is about to reset, or the agent has acted on what it last wrote. */
  virtual void BeforeEpisode() {}
  virtual void AfterDecision() {}
};

/** Observes properties of its actor: numbers, booleans, enums, and structs and arrays of those. */
UCLASS(ClassGroup = "TensorFlow", meta = (BlueprintSpawnableComponent))
class TENSORFLOW_API UTensorFlowPropertySensor : public UTensorFlowSensor {
  GENERATED_BODY()

 public:
  /** Each as Name, Component:Name, Struct:Member or OtherActorVariable:Name, and each a field of that name. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor")
  TArray<FString> Properties;

  tfue::Status Declare(std::vector<tfue::Field>& Fields) override;
  tfue::Status Sense(tfue::ObservationWriter& Out) override;
};

/** Observes its own actor, from where it began play; or another, as this sensor sees it. So arenas look alike. */
UCLASS(ClassGroup = "TensorFlow", meta = (BlueprintSpawnableComponent))
class TENSORFLOW_API UTensorFlowTransformSensor : public UTensorFlowSensor {
  GENERATED_BODY()

 public:
  /** None: its own actor. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor")
  TObjectPtr<AActor> Target;

  /** Three numbers, in metres. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor")
  bool bLocation = true;

  /** Six numbers: the forward and the up vector, which do not jump as angles do. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor")
  bool bRotation = false;

  /** Three numbers, in metres a second. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor")
  bool bVelocity = false;

  /** Three numbers. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor")
  bool bScale = false;

  /** 0 if the actor is hidden in the game, else 1. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor")
  bool bVisibility = false;

  void BeginPlay() override;
  tfue::Status Declare(std::vector<tfue::Field>& Fields) override;
  tfue::Status Sense(tfue::ObservationWriter& Out) override;

 private:
  std::vector<float> Measure(const AActor& Actor, const FVector& Origin, const FRotator& Frame) const;

  FVector StartLocation = FVector::ZeroVector;
  FRotator StartRotation = FRotator::ZeroRotator;
  bool bNeedsTarget = false;
};

/** Casts a level fan of rays. Each gives the share of its length that it travelled, then 1 or 0 for each tag. */
UCLASS(ClassGroup = "TensorFlow", meta = (BlueprintSpawnableComponent))
class TENSORFLOW_API UTensorFlowRaySensor : public UTensorFlowSensor {
  GENERATED_BODY()

 public:
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor", meta = (ClampMin = "1"))
  int32 Rays = 9;

  /** Degrees from the leftmost ray to the rightmost. 360 makes a ring. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor", meta = (ClampMin = "0", ClampMax = "360"))
  float Spread = 120;

  /** In centimetres. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor", meta = (ClampMin = "1"))
  float Length = 2000;

  /** Pawns do not block Visibility unless they are set to. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor")
  TEnumAsByte<ECollisionChannel> Channel = ECC_Camera;

  /** The actor tags that the agent can tell apart. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor")
  TArray<FName> DetectedTags;

  tfue::Status Declare(std::vector<tfue::Field>& Fields) override;
  tfue::Status Sense(tfue::ObservationWriter& Out) override;
};

UENUM(BlueprintType)
enum class ETensorFlowPicture : uint8 {
  /** Height x width x 3 bytes: red, green, blue. */
  Colour,
  /** Height x width x 1 bytes. */
  Grey,
  /** Height x width x 1 floats: the share of Depth Range. */
  Depth
};

/** Takes a picture at the moment of each observation. One that is not observed serves only Python's render(). */
UCLASS(ClassGroup = "TensorFlow", meta = (BlueprintSpawnableComponent))
class TENSORFLOW_API UTensorFlowCameraSensor : public UTensorFlowSensor {
  GENERATED_BODY()

 public:
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor")
  ETensorFlowPicture Picture = ETensorFlowPicture::Colour;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor", meta = (ClampMin = "1", ClampMax = "8192"))
  int32 Width = 84;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor", meta = (ClampMin = "1", ClampMax = "8192"))
  int32 Height = 84;

  /** Degrees across. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor", meta = (ClampMin = "1", ClampMax = "170"))
  float FieldOfView = 90;

  /** In centimetres. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sensor", meta = (ClampMin = "1"))
  float DepthRange = 2000;

  tfue::Status Declare(std::vector<tfue::Field>& Fields) override;
  tfue::Status Sense(tfue::ObservationWriter& Out) override;

  /** Height x width x 3 bytes, whatever Picture says. */
  tfue::Result<tfue::Tensor> TakePicture();

 private:
  tfue::Result<UTextureRenderTarget2D*> CaptureInto(TObjectPtr<UTextureRenderTarget2D>& Target, bool bDepth);

  UPROPERTY(Transient)
  TObjectPtr<USceneCaptureComponent2D> Capture;

  UPROPERTY(Transient)
  TObjectPtr<UTextureRenderTarget2D> ColourTarget;

  UPROPERTY(Transient)
  TObjectPtr<UTextureRenderTarget2D> DepthTarget;
};
