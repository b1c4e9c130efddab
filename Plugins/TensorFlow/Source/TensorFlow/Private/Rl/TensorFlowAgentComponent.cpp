#include "Rl/TensorFlowAgentComponent.h"

#include "Core/Rl/AgentLedger.h"
#include "Engine/World.h"
#include "Policy/TensorFlowModelSubsystem.h"
#include "Rl/TensorFlowAgentHooks.h"
#include "Rl/TensorFlowAgentSubsystem.h"
#include "TensorFlowCoreTypes.h"

UTensorFlowAgentComponent::UTensorFlowAgentComponent() : Ledger(std::make_shared<tfue::AgentLedger>()) {}

void UTensorFlowAgentComponent::BeginPlay() {
  Super::BeginPlay();
  if (!Hooks) Hooks = OwnHooks = std::make_shared<FTensorFlowAgentHooks>(*this, Ledger);
  JoinDriver();
}

void UTensorFlowAgentComponent::EndPlay(const EEndPlayReason::Type EndPlayReason) {
  LeaveDriver(EndPlayReason != EEndPlayReason::Destroyed);
  Super::EndPlay(EndPlayReason);
}

void UTensorFlowAgentComponent::SetControl(ETensorFlowControl NewControl) {
  if (IsTrained() && NewControl == Control) return;
  if (HasBegunPlay()) LeaveDriver(false);
  Control = NewControl;
  if (HasBegunPlay()) JoinDriver();
}

void UTensorFlowAgentComponent::JoinDriver() {
  auto* Subsystem = GetWorld()->GetSubsystem<UTensorFlowAgentSubsystem>();
  if (!Subsystem) return;
  if (Subsystem->IsRecording() && IsTrained()) Control = ETensorFlowControl::Game;
  if (Subsystem->IsRecording() && Control == ETensorFlowControl::Game) bRecord = true;
  Subsystem->AddAgent(this);
  GetWorld()->GetSubsystem<UTensorFlowModelSubsystem>()->AddAgent(*this);
}

void UTensorFlowAgentComponent::LeaveDriver(bool bIsLevelChange) {
  auto* Subsystem = GetWorld()->GetSubsystem<UTensorFlowAgentSubsystem>();
  if (!Subsystem || !Hooks) return;
  const tfue::Departure Departure{OwnHooks ? OwnHooks->TakeReward() : tfue::RewardAndEnding(), bIsLevelChange};
  Subsystem->RemoveAgent(this, Departure);
  if (auto* Models = GetWorld()->GetSubsystem<UTensorFlowModelSubsystem>()) Models->RemoveAgent(*this, Departure);
}

void UTensorFlowAgentComponent::ChooseAction_Implementation() {
  OnChooseAction.Broadcast();
}

void UTensorFlowAgentComponent::ResetEpisode_Implementation(int32 Seed) {
  OnResetEpisode.Broadcast(Seed);
}

void UTensorFlowAgentComponent::Observe_Implementation() {
  OnObserve.Broadcast();
}

void UTensorFlowAgentComponent::ApplyAction_Implementation(const TArray<float>& Action) {
  OnApplyAction.Broadcast(Action);
}

float UTensorFlowAgentComponent::CalculateReward_Implementation() {
  OnCalculateReward.Broadcast();
  return 0;
}

bool UTensorFlowAgentComponent::IsActionRunning_Implementation() {
  return bActionRunning;
}

void UTensorFlowAgentComponent::SetObservation(const FString& Name, const TArray<float>& Values) {
  Ledger->setObservation(TensorFlow::ToUtf8(Name), TensorFlow::ToSpan(Values));
}

void UTensorFlowAgentComponent::ForbidChoice(const FString& ActionName, int32 Choice, int32 Index) {
  if (!bUseActionMask) Ledger->fail({"Forbid Choice needs Use Action Mask."});
  Ledger->forbidChoice(TensorFlow::ToUtf8(ActionName), Choice, Index);
}

void UTensorFlowAgentComponent::SetAction(const FString& Name, const TArray<float>& Values) {
  Ledger->chooseAction(TensorFlow::ToUtf8(Name), TensorFlow::ToSpan(Values));
}

void UTensorFlowAgentComponent::RequestDecision() {
  if (!bDecideOnDemand) Ledger->fail({"Request Decision needs Decide On Demand."});
  Ledger->requestDecision();
}

TArray<float> UTensorFlowAgentComponent::GetAction(const FString& Name) const {
  return TensorFlow::ToArray(Ledger->action(TensorFlow::ToUtf8(Name)));
}

void UTensorFlowAgentComponent::AddReward(float Reward) {
  Ledger->addReward(Reward);
}

void UTensorFlowAgentComponent::AddTeamReward(float Reward) {
  Ledger->addTeamReward(Reward);
}

void UTensorFlowAgentComponent::EndEpisode(ETensorFlowEnding Ending) {
  Ledger->end(Ending == ETensorFlowEnding::Terminated  ? tfue::Ending::Terminated
              : Ending == ETensorFlowEnding::Truncated ? tfue::Ending::Truncated
                                                       : tfue::Ending::WholeArena);
}

void UTensorFlowAgentComponent::SetMetric(const FString& Name, float Value) {
  Ledger->setMetric(TensorFlow::ToUtf8(Name), Value);
}
