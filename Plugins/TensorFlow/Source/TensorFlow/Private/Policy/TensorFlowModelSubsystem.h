#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

#include "Containers/Ticker.h"
#include "Core/Policy/PolicyDriver.h"
#include "CoreMinimal.h"
#include "Engine/EngineBaseTypes.h"
#include "Subsystems/WorldSubsystem.h"
#include "UObject/WeakObjectPtrTemplates.h"
#include "TensorFlowModelSubsystem.generated.h"

class UTensorFlowAgentComponent;

/** A world's ONNX models, the agents that they drive and the runs under way. It loads nothing until one is used. */
UCLASS()
class UTensorFlowModelSubsystem : public UWorldSubsystem {
  GENERATED_BODY()

 public:
  using FRunCallback = std::function<void(const tfue::ModelResults&)>;

  static tfue::Result<UTensorFlowModelSubsystem*> Find(const UObject* Context);

  /** Reads the agent's settings as the next frame starts, so that its actor's Begin Play may still change them. */
  void AddAgent(UTensorFlowAgentComponent& Agent);
  void RemoveAgent(UTensorFlowAgentComponent& Agent, const tfue::Departure& Departure);

  /** Keeps Owner alive until the call. */
  void RunLater(const FString& File, tfue::ModelOptions Options, tfue::ModelInputs Inputs, UObject& Owner,
                FRunCallback Callback);
  tfue::ModelResults RunNow(const FString& File, tfue::ModelOptions Options, tfue::ModelInputs Inputs);
  FString GetDevice(const FString& File);

  bool DoesSupportWorldType(const EWorldType::Type WorldType) const override;
  void Initialize(FSubsystemCollectionBase& Collection) override;
  void Deinitialize() override;

 private:
  struct FRun {
    tfue::Future<tfue::ModelResults> Results;
    FRunCallback Callback;
  };

  void StartTick(UWorld* World, ELevelTick TickType, float DeltaSeconds);
  bool FinishFrame(float DeltaSeconds);
  void StartAgent(UTensorFlowAgentComponent& Agent);
  UTensorFlowAgentComponent* FindAgent(const tfue::Agent& Hooks) const;
  void ReportError(UTensorFlowAgentComponent& Agent, const tfue::Failure& Failure);
  void LogDevices();
  void FindLibrary(tfue::Seconds Patience);

  /** One for each of Runs. */
  UPROPERTY(Transient)
  TArray<TObjectPtr<UObject>> RunOwners;

  std::shared_ptr<tfue::ModelStore> Models;
  std::shared_ptr<tfue::PolicyDriver> Driver;
  std::deque<FRun> Runs;
  TArray<TWeakObjectPtr<UTensorFlowAgentComponent>> Joining;
  std::unordered_map<const tfue::Agent*, TWeakObjectPtr<UTensorFlowAgentComponent>> Driven;
  bool bNeedsLibrary = false;
  uint32 AgentsStarted = 0;
  std::string LastError;
  FDelegateHandle TickStartHandle;
  FTSTicker::FDelegateHandle FrameHandle;
  bool bWorldIsTicking = false;
};
