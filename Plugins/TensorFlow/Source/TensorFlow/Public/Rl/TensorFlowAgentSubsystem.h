#pragma once

#include <memory>
#include <unordered_map>

#include "Containers/Ticker.h"
#include "Core/Rl/Hearing.h"
#include "Core/Rl/TrainerSettings.h"
#include "CoreMinimal.h"
#include "Engine/EngineBaseTypes.h"
#include "Subsystems/WorldSubsystem.h"
#include "UObject/WeakObjectPtrTemplates.h"
#include "TensorFlowAgentSubsystem.generated.h"

class AActor;
class FTensorFlowLockStep;
class UTensorFlowAgentComponent;
class UTensorFlowTrainerKeeper;

namespace tfue {
class TrainerLink;
}

/** Knows a world's agents, and steps the world for their trainer. It does nothing in a world without agents. */
UCLASS()
class TENSORFLOW_API UTensorFlowAgentSubsystem : public UWorldSubsystem {
  GENERATED_BODY()

 public:
  UFUNCTION(BlueprintPure, Category = "Agent")
  bool HasTrainer() const;

  /** Where the game waits for a trainer, or 0 if it does not. */
  UFUNCTION(BlueprintPure, Category = "Agent")
  int32 GetPort() const;

  /** How many arenas the trainer that launched this game would like, for a level that spawns them. Otherwise 0. */
  UFUNCTION(BlueprintPure, Category = "Agent")
  int32 GetWantedArenas() const { return static_cast<int32>(Settings.arenas); }

  /** Replaces the project's settings for this level. Call it in Begin Play. */
  UFUNCTION(BlueprintCallable, Category = "Agent")
  void SetTiming(int32 TicksPerStep, double DeltaSeconds);

  /**
   * For hearing sensors. It plays nothing. The sound fades evenly to nothing at Range, in centimetres. Frequency is in
   * hertz, and Duration in seconds of game time, where 0 is a bang. Source is the actor that made it.
   */
  UFUNCTION(BlueprintCallable, Category = "Agent")
  void ReportSound(FVector Location, float Loudness = 1, float Frequency = 440, float Range = 2000, float Duration = 0,
                   AActor* Source = nullptr);

  const tfue::SoundLog& GetSounds() const { return Sounds; }
  tfue::StepTiming GetTiming() const { return Settings.timing; }

  /** The game was started with -TfueRecord. */
  bool IsRecording() const { return Settings.isRecording; }

  /** Those that have begun play, in the order of their paths, which is the same on every run. */
  TArray<UTensorFlowAgentComponent*> GetAgents() const;

  void AddAgent(UTensorFlowAgentComponent* Agent);
  void RemoveAgent(UTensorFlowAgentComponent* Agent, const tfue::Departure& Departure);

  bool DoesSupportWorldType(const EWorldType::Type WorldType) const override;
  void Initialize(FSubsystemCollectionBase& Collection) override;
  void Deinitialize() override;

 private:
  void StartTick(UWorld* World, ELevelTick TickType, float DeltaSeconds);
  bool FinishFrame(float DeltaSeconds);
  UTensorFlowTrainerKeeper* FindKeeper() const;
  tfue::AgentList FindTrainedAgents() const;
  void TakeOverLink();
  void OpenLink();
  void ServeTrainer();

  /** Hashed, so that one agent leaves a crowd without a search. */
  std::unordered_map<const UTensorFlowAgentComponent*, TWeakObjectPtr<UTensorFlowAgentComponent>> Agents;

  tfue::TrainerSettings Settings;
  tfue::SoundLog Sounds;
  std::shared_ptr<tfue::TrainerLink> Link;
  std::shared_ptr<FTensorFlowLockStep> LockStep;
  FDelegateHandle TickStartHandle;
  FTSTicker::FDelegateHandle FrameHandle;
  double NextAttemptTime = 0;
  bool bTickBelongsToStep = false;
};
