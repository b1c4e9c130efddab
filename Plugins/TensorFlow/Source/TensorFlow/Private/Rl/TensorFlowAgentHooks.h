#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "Core/Rl/AgentHooks.h"
#include "Core/Rl/AgentLedger.h"
#include "CoreMinimal.h"
#include "Rl/TensorFlowAgentComponent.h"
#include "Rl/TensorFlowInputActuator.h"
#include "Rl/TensorFlowSensors.h"
#include "UObject/WeakObjectPtrTemplates.h"

/// The core's hooks, over an agent component and its actor's sensors and actuators. Any Blueprint hook may destroy
/// those, so each is looked up again after every call.
class FTensorFlowAgentHooks final : public tfue::Agent {
 public:
  /// At BeginPlay: this is the state that a reset restores.
  FTensorFlowAgentHooks(UTensorFlowAgentComponent& InComponent, std::shared_ptr<tfue::AgentLedger> InLedger);

  tfue::Result<tfue::AgentDescription> describe() override;
  void beforeReset() override;
  bool isInPlay() override;
  bool takeDecisionRequest() override { return Ledger->takeDecisionRequest(); }
  tfue::Status chooseAction(std::span<float> Action) override;
  void readInput(std::span<float> Action) override;
  void reset(std::int32_t Seed) override;
  tfue::Status observe(tfue::ObservationWriter& Out) override;
  tfue::Status mask(std::span<std::uint8_t> Allowed) override;
  void act(std::span<const float> Action, bool bIsNew) override;
  tfue::RewardAndEnding computeReward() override;
  bool isActionRunning() override;
  void release() override;
  tfue::Metrics metrics() override { return Ledger->metrics(); }
  tfue::Status readProperty(std::size_t Index, std::span<double> Values) override;
  tfue::Status writeProperty(std::size_t Index, std::span<const double> Values) override;
  tfue::Result<tfue::Tensor> render() override;

  /// What the nodes and the watched properties have given since the last call. It runs no Blueprint.
  tfue::RewardAndEnding TakeReward();

 private:
  /// The reward's or the ending's property.
  struct FWatchedProperty {
    FString Path;
    double StartValue = 0;
  };

  struct FActuatorSlot {
    TWeakObjectPtr<UTensorFlowInputActuator> Actuator;
    std::size_t Size = 0;
  };

  AActor* GetActor() const;
  tfue::Status DeclareParts(tfue::AgentDescription& Description);
  tfue::Status DeclareProperties(tfue::AgentDescription& Description);
  void ResetTransform(AActor& Actor) const;
  void FollowRewardProperty();

  /// Nothing if there is no such path. Leaves a failure in the ledger.
  std::optional<double> Read(const FString& Path);

  // What each step touches comes first, to share cache lines.
  TWeakObjectPtr<UTensorFlowAgentComponent> Component;
  std::shared_ptr<tfue::AgentLedger> Ledger;
  TArray<TWeakObjectPtr<UTensorFlowSensor>> Sensors;
  TArray<FActuatorSlot> Actuators;
  std::size_t OwnActionSize = 0;
  bool bIsStarting = false;
  bool bWatchesProperties = true;  ///< False once it is known that Reward and Ending have no path.
  bool bStartsInPlay;
  FVector StartLocation;
  FRotator StartRotation;
  FWatchedProperty Reward;
  FWatchedProperty Ending;
  TArray<FString> ExposedPaths;
};
