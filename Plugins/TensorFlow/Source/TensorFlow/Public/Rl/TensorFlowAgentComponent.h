#pragma once

#include <memory>

#include "Components/ActorComponent.h"
#include "CoreMinimal.h"
#include "Policy/TensorFlowPolicySettings.h"
#include "TensorFlowAgentComponent.generated.h"

class FTensorFlowAgentHooks;

namespace tfue {
class Agent;
class AgentLedger;
}  // namespace tfue

UENUM(BlueprintType)
enum class ETensorFlowSpace : uint8 { Box, Discrete, MultiDiscrete, MultiBinary, EntityList };

UENUM(BlueprintType)
enum class ETensorFlowEnding : uint8 {
  /** The task is over, in success or failure. */
  Terminated,
  /** The episode is cut short, though the task could go on. */
  Truncated,
  /** Terminates every agent of the arena. */
  WholeArena
};

/** One named part of an observation or an action. Python sees one as that space, and several as a Dict. */
USTRUCT(BlueprintType)
struct TENSORFLOW_API FTensorFlowField {
  GENERATED_BODY()

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Field")
  FString Name;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Field")
  ETensorFlowSpace Space = ETensorFlowSpace::Box;

  /** Box: how many numbers. Discrete: how many choices. Multi Binary: how many bits. Entity List: numbers for each. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Field",
            meta = (ClampMin = "1", EditCondition = "Space != ETensorFlowSpace::MultiDiscrete", EditConditionHides))
  int32 Size = 1;

  /** For each value, how many choices it has. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Field",
            meta = (EditCondition = "Space == ETensorFlowSpace::MultiDiscrete", EditConditionHides))
  TArray<int32> Choices;

  /** An action is clipped to its bounds. An observation is not. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Field",
            meta = (EditCondition = "Space == ETensorFlowSpace::Box", EditConditionHides))
  float Low = -1;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Field",
            meta = (EditCondition = "Space == ETensorFlowSpace::Box", EditConditionHides))
  float High = 1;

  /** The most entities that the list can hold. Set Observation takes those that are there, one after another. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Field",
            meta = (ClampMin = "1", EditCondition = "Space == ETensorFlowSpace::EntityList", EditConditionHides))
  int32 Capacity = 16;
};

DECLARE_DYNAMIC_MULTICAST_DELEGATE(FTensorFlowAgentEvent);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FTensorFlowResetEvent, int32, Seed);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FTensorFlowActionEvent, const TArray<float>&, Action);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FTensorFlowPropertyEvent, const FString&, Name);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FTensorFlowEpisodeEvent, float, Return, int32, Steps);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FTensorFlowPolicyErrorEvent, const FString&, Message);

/**
 * Makes its actor an agent that Python can train, or a policy file can drive. The actor's sensors and input actuators
 * join it by themselves. Handle its events in the actor's graph, or override its hooks in a subclass. A trainer reads
 * the settings when it connects, and a policy when it starts.
 */
UCLASS(Blueprintable, ClassGroup = "TensorFlow", meta = (BlueprintSpawnableComponent))
class TENSORFLOW_API UTensorFlowAgentComponent : public UActorComponent {
  GENERATED_BODY()

 public:
  UTensorFlowAgentComponent();

  /** Who chooses the actions. During play, call Set Control. */
  UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Agent")
  ETensorFlowControl Control = ETensorFlowControl::Trainer;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Agent")
  FTensorFlowPolicySettings Policy;

  /** With Control set to Game or Policy: write its episodes to Saved/Recordings, for `tfue record`. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Agent")
  bool bRecord = false;

  /** What Python calls this agent. Empty: the actor's name. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Agent")
  FString AgentName;

  /** Agents of one policy have the same observations and actions, and are trained together. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Agent")
  FString PolicyName = TEXT("agent");

  /** Agents of one arena reset together, once all have ended. Empty: an arena of its own. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Agent")
  FString Arena;

  /** Agents of one arena and team share what Add Team Reward gives. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Agent")
  FString Team;

  /** In training: the most agents of this arena, team and policy at once. 0: as many as the trainer first finds. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Agent", meta = (ClampMin = "0"))
  int32 MaxAgents = 0;

  /** Off while the agent is dead or waits to enter: it does not decide, but shares its team's rewards. A reset restores
   * it. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Agent")
  bool bInPlay = true;

  /** Decide only after Request Decision. Apply Action then runs once for each decision, and Max Steps counts those. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Agent")
  bool bDecideOnDemand = false;

  /** The episode is truncated after this many steps. 0: never. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Agent", meta = (ClampMin = "0"))
  int32 MaxSteps = 1000;

  /** Those that Observe fills through Set Observation. The sensors' come after them. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Spaces")
  TArray<FTensorFlowField> Observations;

  /** Those that Apply Action carries out. The input actuators' come after them. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Spaces")
  TArray<FTensorFlowField> Actions;

  /** Needed for Forbid Choice. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Spaces")
  bool bUseActionMask = false;

  /** Call Apply Action before every tick of a step, as forces and movement input need. Otherwise only the first. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Spaces")
  bool bApplyActionEveryTick = true;

  /** A running total of the actor's, such as Score. Each change in it is a reward. A reset restores it. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Properties")
  FString RewardProperty;

  /** A property of the actor's, such as bDead, that terminates the episode when not 0. A reset restores it. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Properties")
  FString EndingProperty;

  /** The properties that Python may set, each as Name, Component:Name or Struct:Member. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Properties")
  TArray<FString> ExposedProperties;

  /** Before Reset Episode, put the actor back where it began play, at rest. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Properties")
  bool bResetTransform = true;

  /** What Is Action Running answers, unless it is overridden. A reset clears it. */
  UPROPERTY(BlueprintReadWrite, Category = "Agent")
  bool bActionRunning = false;

  UPROPERTY(BlueprintAssignable, Category = "Agent")
  FTensorFlowResetEvent OnResetEpisode;

  UPROPERTY(BlueprintAssignable, Category = "Agent")
  FTensorFlowAgentEvent OnObserve;

  UPROPERTY(BlueprintAssignable, Category = "Agent")
  FTensorFlowAgentEvent OnChooseAction;

  UPROPERTY(BlueprintAssignable, Category = "Agent")
  FTensorFlowActionEvent OnApplyAction;

  UPROPERTY(BlueprintAssignable, Category = "Agent")
  FTensorFlowAgentEvent OnCalculateReward;

  /** Python has set an exposed property, or has left and its old value is back. */
  UPROPERTY(BlueprintAssignable, Category = "Agent")
  FTensorFlowPropertyEvent OnPropertySet;

  /** An episode under a policy has ended. */
  UPROPERTY(BlueprintAssignable, Category = "Agent")
  FTensorFlowEpisodeEvent OnPolicyEpisode;

  /** The policy cannot drive this agent, whose Control is now Off. */
  UPROPERTY(BlueprintAssignable, Category = "Agent")
  FTensorFlowPolicyErrorEvent OnPolicyError;

  /** The agent leaves whoever drove it, and joins the new one with the settings as they are. */
  UFUNCTION(BlueprintCallable, Category = "Agent")
  void SetControl(ETensorFlowControl NewControl);

  /** Draw the episode's random numbers from a stream with this seed. An arena's agents all get the same. */
  UFUNCTION(BlueprintNativeEvent, Category = "Agent")
  void ResetEpisode(int32 Seed);

  /** Call Set Observation for each of Observations, and Forbid Choice for what the agent cannot do now. */
  UFUNCTION(BlueprintNativeEvent, Category = "Agent")
  void Observe();

  /** With Control set to Game, at each decision: call Set Action for each of Actions. */
  UFUNCTION(BlueprintNativeEvent, Category = "Agent")
  void ChooseAction();

  /** The values of all Actions in order, a choice as its number. */
  UFUNCTION(BlueprintNativeEvent, Category = "Agent")
  void ApplyAction(const TArray<float>& Action);

  /** After every tick. The result is added to what Add Reward has given. */
  UFUNCTION(BlueprintNativeEvent, Category = "Agent")
  float CalculateReward();

  /** Asked once the step's ticks are over. The step goes on for as long as any agent answers true. */
  UFUNCTION(BlueprintNativeEvent, Category = "Agent")
  bool IsActionRunning();

  UFUNCTION(BlueprintCallable, Category = "Agent")
  void SetObservation(const FString& Name, const TArray<float>& Values);

  /** For the next action only. Index picks the value of a Multi Discrete action. */
  UFUNCTION(BlueprintCallable, Category = "Agent")
  void ForbidChoice(const FString& ActionName, int32 Choice, int32 Index = 0);

  /** With Control set to Game: the values of one field, for the next decision and until they are set again. */
  UFUNCTION(BlueprintCallable, Category = "Agent")
  void SetAction(const FString& Name, const TArray<float>& Values);

  /** With Decide On Demand: the agent observes and decides at the end of this step. */
  UFUNCTION(BlueprintCallable, Category = "Agent")
  void RequestDecision();

  /** The values of one field of the current action. */
  UFUNCTION(BlueprintPure, Category = "Agent")
  TArray<float> GetAction(const FString& Name) const;

  UFUNCTION(BlueprintCallable, Category = "Agent")
  void AddReward(float Reward);

  /** To every agent of this arena and team whose episode has not ended, even one that has died. */
  UFUNCTION(BlueprintCallable, Category = "Agent")
  void AddTeamReward(float Reward);

  /** Takes effect after this tick. The agent gets no more rewards, so for a death in mid-match turn In Play off
   * instead. */
  UFUNCTION(BlueprintCallable, Category = "Agent")
  void EndEpisode(ETensorFlowEnding Ending = ETensorFlowEnding::Terminated);

  /** Reported with the episode's ending. Evaluation reads one named success as a rate. */
  UFUNCTION(BlueprintCallable, Category = "Agent")
  void SetMetric(const FString& Name, float Value);

  /** Whether a trainer that connects gets this agent. */
  bool IsTrained() const { return Control == ETensorFlowControl::Trainer; }

  /** What trainers and policies drive. They fail, and do not crash, once the component has gone. */
  std::shared_ptr<tfue::Agent> GetHooks() const { return Hooks; }

  /** Before BeginPlay: an agent written in plain C++ takes the place of all settings and hooks above. */
  void SetHooks(std::shared_ptr<tfue::Agent> InHooks) { Hooks = std::move(InHooks); }

  void BeginPlay() override;
  void EndPlay(const EEndPlayReason::Type EndPlayReason) override;

 private:
  void JoinDriver();
  void LeaveDriver(bool bIsLevelChange);

  std::shared_ptr<FTensorFlowAgentHooks> OwnHooks;
  std::shared_ptr<tfue::AgentLedger> Ledger;
  std::shared_ptr<tfue::Agent> Hooks;
};
