#include "Policy/TensorFlowModelSubsystem.h"

#include <random>
#include <utility>

#include "Engine/World.h"
#include "Misc/Paths.h"
#include "Rl/TensorFlowAgentComponent.h"
#include "Rl/TensorFlowAgentSubsystem.h"
#include "Scripts/TensorFlowHost.h"
#include "TensorFlowCoreTypes.h"
#include "TensorFlowModule.h"
#include "TensorFlowPaths.h"

namespace {

constexpr tfue::Seconds ModelPatience{5};

std::string ToModelPath(const FString& File) {
  return TensorFlow::ToUtf8(TensorFlow::FullPathInProject(File));
}

/// `tfue record` names its own.
std::string RecordingFolder() {
  const FString Saved = FPaths::ConvertRelativePathToFull(FPaths::ProjectSavedDir());
  return tfue::environmentVariable("TFUE_RECORDINGS").value_or(TensorFlow::ToUtf8(Saved / TEXT("Recordings")));
}

void LogReload(const std::string& Path, const tfue::Status& Status) {
  if (Status) {
    UE_LOG(LogTensorFlow, Display, TEXT("Policy: agents now run the new %s."), *TensorFlow::FromUtf8(Path));
  } else {
    UE_LOG(LogTensorFlow, Warning, TEXT("Policy: agents keep the old version. %s"),
           *TensorFlow::FromUtf8(Status.failure().message));
  }
}

}  // namespace

tfue::Result<UTensorFlowModelSubsystem*> UTensorFlowModelSubsystem::Find(const UObject* Context) {
  UWorld* World = Context ? Context->GetWorld() : nullptr;
  if (auto* Subsystem = World ? World->GetSubsystem<UTensorFlowModelSubsystem>() : nullptr) return Subsystem;
  return tfue::Failure{"A model runs only in a world that is playing."};
}

bool UTensorFlowModelSubsystem::DoesSupportWorldType(const EWorldType::Type WorldType) const {
  return WorldType == EWorldType::Game || WorldType == EWorldType::PIE;
}

void UTensorFlowModelSubsystem::Initialize(FSubsystemCollectionBase& Collection) {
  Super::Initialize(Collection);
  const auto OnError = [this](const tfue::Agent& Hooks, const tfue::Failure& Failure) {
    if (UTensorFlowAgentComponent* Agent = FindAgent(Hooks)) ReportError(*Agent, Failure);
  };
  const auto OnEpisode = [this](const tfue::RosterEntry& Entry, const tfue::EpisodeScore& Score) {
    if (UTensorFlowAgentComponent* Agent = FindAgent(*Entry.hooks)) {
      Agent->OnPolicyEpisode.Broadcast(static_cast<float>(Score.totalReward), static_cast<int32>(Score.steps));
    }
  };
  Models = std::make_shared<tfue::ModelStore>();
  Driver = std::make_shared<tfue::PolicyDriver>(*Models, tfue::PolicyListener{OnError, OnEpisode, LogReload});
  TickStartHandle = FWorldDelegates::OnWorldTickStart.AddUObject(this, &UTensorFlowModelSubsystem::StartTick);
  FrameHandle = FTSTicker::GetCoreTicker().AddTicker(
      FTickerDelegate::CreateUObject(this, &UTensorFlowModelSubsystem::FinishFrame));
}

void UTensorFlowModelSubsystem::Deinitialize() {
  FWorldDelegates::OnWorldTickStart.Remove(TickStartHandle);
  FTSTicker::GetCoreTicker().RemoveTicker(FrameHandle);
  Driven.clear();
  Driver.reset();
  Models.reset();
  Super::Deinitialize();
}

void UTensorFlowModelSubsystem::AddAgent(UTensorFlowAgentComponent& Agent) {
  Joining.Add(TWeakObjectPtr<UTensorFlowAgentComponent>(&Agent));
}

void UTensorFlowModelSubsystem::RemoveAgent(UTensorFlowAgentComponent& Agent, const tfue::Departure& Departure) {
  if (Driven.erase(Agent.GetHooks().get()) > 0) Driver->remove(*Agent.GetHooks(), Departure);
}

void UTensorFlowModelSubsystem::RunLater(const FString& File, tfue::ModelOptions Options, tfue::ModelInputs Inputs,
                                         UObject& Owner, FRunCallback Callback) {
  const auto Started = Models->runLater(ToModelPath(File), Options, std::move(Inputs));
  if (!Started) return Callback(Started.failure());
  Runs.push_back({*Started, std::move(Callback)});
  RunOwners.Add(&Owner);
}

tfue::ModelResults UTensorFlowModelSubsystem::RunNow(const FString& File, tfue::ModelOptions Options,
                                                     tfue::ModelInputs Inputs) {
  FindLibrary(ModelPatience);
  return Models->runNow(ToModelPath(File), Options, std::move(Inputs), ModelPatience);
}

FString UTensorFlowModelSubsystem::GetDevice(const FString& File) {
  LogDevices();
  return TensorFlow::FromUtf8(Models->deviceOf(ToModelPath(File)));
}

void UTensorFlowModelSubsystem::LogDevices() {
  for (const std::string& Line : Models->takeDeviceReports()) {
    UE_LOG(LogTensorFlow, Log, TEXT("%s"), *TensorFlow::FromUtf8(Line));
  }
}

void UTensorFlowModelSubsystem::FindLibrary(tfue::Seconds Patience) {
  if (Models->hasLibrary()) return;
  const auto Library = FTensorFlowModule::Get().GetHost().Configured().findOnnxRuntime(Patience);
  if (Library) Models->setLibrary(*Library);
}

void UTensorFlowModelSubsystem::StartTick(UWorld* World, ELevelTick TickType, float DeltaSeconds) {
  if (World != GetWorld() || TickType != LEVELTICK_All || World->IsPaused()) return;
  for (const TWeakObjectPtr<UTensorFlowAgentComponent>& Agent : std::exchange(Joining, {})) {
    const bool bIsWaiting = Agent.IsValid() && Agent->HasBegunPlay() && !FindAgent(*Agent->GetHooks());
    if (bIsWaiting && !Agent->IsTrained() && Agent->Control != ETensorFlowControl::Off) StartAgent(*Agent.Get());
  }
  bWorldIsTicking = true;
  Driver->beforeTick(World->GetSubsystem<UTensorFlowAgentSubsystem>()->GetTiming());
}

// The core ticker runs once the worlds have ticked, which is also when a trainer's agents observe.
bool UTensorFlowModelSubsystem::FinishFrame(float DeltaSeconds) {
  if (bNeedsLibrary || !Runs.empty()) FindLibrary(tfue::Seconds(0));
  if (std::exchange(bWorldIsTicking, false)) Driver->afterTick(GetWorld()->GetDeltaSeconds());
  LogDevices();
  // A run that a callback starts is for a later frame.
  for (std::size_t Left = Runs.size(); Left > 0 && Runs.front().Results->get(); --Left) {
    const FRun Run = std::move(Runs.front());
    Runs.pop_front();
    Run.Callback(*Run.Results->get());
    RunOwners.RemoveAt(0);
  }
  return true;
}

void UTensorFlowModelSubsystem::StartAgent(UTensorFlowAgentComponent& Agent) {
  const FTensorFlowPolicySettings& Policy = Agent.Policy;
  const bool bHasPolicy = Agent.Control == ETensorFlowControl::Policy;
  bNeedsLibrary = bNeedsLibrary || bHasPolicy;
  if (bHasPolicy && Policy.File.FilePath.IsEmpty()) {
    return ReportError(Agent, {TensorFlow::ToUtf8(Agent.GetPathName()) + " has Control set to Policy, but no File."});
  }
  const std::uint64_t Seed = Policy.Seed < 0 ? std::random_device()() : static_cast<uint32>(Policy.Seed);
  Driven[Agent.GetHooks().get()] = &Agent;
  Driver->add(Agent.GetHooks(), {.file = bHasPolicy ? ToModelPath(Policy.File.FilePath) : std::string(),
                                 .isSampled = Policy.bSample,
                                 .isOffThread = bHasPolicy && Policy.bOffGameThread,
                                 .seed = (Seed << 32) + AgentsStarted++,
                                 .recordTo = Agent.bRecord ? RecordingFolder() : std::string(),
                                 .device = static_cast<tfue::Device>(Policy.Device)});
}

UTensorFlowAgentComponent* UTensorFlowModelSubsystem::FindAgent(const tfue::Agent& Hooks) const {
  const auto Found = Driven.find(&Hooks);
  return Found == Driven.end() ? nullptr : Found->second.Get();
}

void UTensorFlowModelSubsystem::ReportError(UTensorFlowAgentComponent& Agent, const tfue::Failure& Failure) {
  // A crowd that shares one fault logs it once.
  if (std::exchange(LastError, Failure.message) != Failure.message) {
    TensorFlow::Succeeded(tfue::Status(Failure), TEXT("Policy"));
  }
  Agent.SetControl(ETensorFlowControl::Off);
  Agent.OnPolicyError.Broadcast(TensorFlow::FromUtf8(Failure.message));
}
