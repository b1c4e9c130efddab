#pragma once

#include <optional>
#include <span>
#include <vector>

#include "Components/ActorComponent.h"
#include "Core/Rl/Field.h"
#include "Core/Rl/Senses.h"
#include "CoreMinimal.h"
#include "InputCoreTypes.h"
#include "TensorFlowInputActuator.generated.h"

class APlayerController;
class UInputAction;

/** Lets the agent of its pawn play through the inputs that a person uses. A local player must possess the pawn. */
UCLASS(ClassGroup = "TensorFlow", meta = (BlueprintSpawnableComponent))
class TENSORFLOW_API UTensorFlowInputActuator : public UActorComponent {
  GENERATED_BODY()

 public:
  /** Enhanced Input actions. Each dimension of one is a value of the agent's action. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Input")
  TArray<TObjectPtr<UInputAction>> InputActions;

  /** Names of legacy axis and action mappings, from Project Settings > Input. They come after the input actions. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Input")
  TArray<FName> Mappings;

  /**
   * Off: a Multi Discrete action, in which an axis is at 0, +1 or -1, and a button is released or pressed.
   * On: a Box from -1 to 1, in which a button is pressed above 0.
   */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Input")
  bool bContinuous = false;

  tfue::Result<tfue::Field> Declare();

  /** Before each tick, with the values of the declared field. */
  tfue::Status Drive(std::span<const float> Values);
  void ReleaseKeys();

  /** After each tick in which a person plays: adds their input to the values of the declared field. */
  void ReadPlayer(std::span<float> Values) const;

 private:
  struct FDrivenMapping {
    TArray<FKey> Keys;
    std::vector<tfue::MappedKey> Scales;
    std::optional<tfue::KeyPress> Held;
    bool bIsAxis = false;
  };

  static FDrivenMapping FindMapping(FName Name);
  APlayerController* FindPlayer() const;
  float InputOf(float Value, bool bIsAxis) const;
  static void Hold(APlayerController& Player, FDrivenMapping& Mapping, float Value);

  UPROPERTY(Transient)
  TArray<TObjectPtr<UInputAction>> DrivenActions;

  std::vector<FDrivenMapping> DrivenMappings;
};
