#pragma once

#include "CoreMinimal.h"
#include "Engine/EngineTypes.h"
#include "Policy/TensorFlowDevice.h"
#include "UObject/SoftObjectPath.h"
#include "TensorFlowPolicySettings.generated.h"

/** Who chooses an agent's actions. */
UENUM(BlueprintType)
enum class ETensorFlowControl : uint8 {
  /** Python, once it connects. */
  Trainer,
  /** A policy file, inside the game and with no Python. */
  Policy,
  /** No one: the agent gets no events. */
  Off,
  /** The game itself: a player's input, or Blueprint logic that calls Set Action. */
  Game
};

/** How an agent runs a policy. Agents with the same file are decided in one batch. */
USTRUCT(BlueprintType)
struct TENSORFLOW_API FTensorFlowPolicySettings {
  GENERATED_BODY()

  /** From `tfue export`, relative to the project. Keep it under Content, and it is packaged with the game. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Policy", meta = (FilePathFilter = "onnx", RelativeToGameDir))
  FFilePath File;

  /** Draw each action as in training. Otherwise take the likeliest. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Policy")
  bool bSample = false;

  /** The same seed repeats the episodes and the draws, and each agent has its own. -1: others on every play. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Policy", meta = (ClampMin = "-1"))
  int32 Seed = -1;

  /** Decide between frames. The game never waits: while a decision is late, the last action goes on. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Policy")
  bool bOffGameThread = false;

  /** A GPU pays only for large networks, such as those that see pictures. Tick Off Game Thread with it. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Policy")
  ETensorFlowDevice Device = ETensorFlowDevice::CPU;
};
