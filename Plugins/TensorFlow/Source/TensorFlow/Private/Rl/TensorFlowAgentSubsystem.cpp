#include "Rl/TensorFlowAgentSubsystem.h"

#include "Core/Rl/TrainerLink.h"
#include "CoreGlobals.h"
#include "Engine/GameInstance.h"
#include "Engine/World.h"
#include "HAL/PlatformTime.h"
#include "Misc/CommandLine.h"
#include "Rl/TensorFlowAgentComponent.h"
#include "Rl/TensorFlowLockStep.h"
#include "Rl/TensorFlowTrainerKeeper.h"
#include "Rl/TensorFlowTrainingSettings.h"
#include "TensorFlowCoreTypes.h"

namespace {

/// How long a frame waits for the trainer before the editor gets its turn.
constexpr tfue::Seconds TrainerPatience{0.03};

tfue::Result<tfue::TrainerSettings> ReadTrainerSettings() {
  const UTensorFlowTrainingSettings* Project = GetDefault<UTensorFlowTrainingSettings>();
  tfue::TrainerSettings Settings;
  Settings.isEnabled = GIsEditor;
  Settings.port = static_cast<std::uint16_t>(Project->Port);
  Settings.timing = {static_cast<std::uint32_t>(Project->TicksPerStep), 1.0 / FMath::Max(Project->TicksPerSecond, 1)};
  if (Project->Seed >= 0) Settings.seed = static_cast<std::uint64_t>(Project->Seed);
  TArray<FString> Words;
  FString(FCommandLine::Get()).ParseIntoArrayWS(Words);
  return tfue::withCommandLine(Settings, TensorFlow::ToUtf8(Words));
}

}  // namespace

bool UTensorFlowAgentSubsystem::DoesSupportWorldType(const EWorldType::Type WorldType) const {
  return WorldType == EWorldType::Game || WorldType == EWorldType::PIE;
}

void UTensorFlowAgentSubsystem::Initialize(FSubsystemCollectionBase& Collection) {
  Super::Initialize(Collection);
  if (const auto Read = ReadTrainerSettings(); TensorFlow::Succeeded(Read, TEXT("Training"))) Settings = *Read;
  TickStartHandle = FWorldDelegates::OnWorldTickStart.AddUObject(this, &UTensorFlowAgentSubsystem::StartTick);
  FrameHandle = FTSTicker::GetCoreTicker().AddTicker(
      FTickerDelegate::CreateUObject(this, &UTensorFlowAgentSubsystem::FinishFrame));
}

void UTensorFlowAgentSubsystem::Deinitialize() {
  FWorldDelegates::OnWorldTickStart.Remove(TickStartHandle);
  FTSTicker::GetCoreTicker().RemoveTicker(FrameHandle);
  if (HasTrainer() && FindKeeper()) FindKeeper()->Link = std::move(Link);
  if (Link && !Settings.launcher.empty()) RequestEngineExit(TEXT("The level that was being trained has ended."));
  Link.reset();
  LockStep.reset();
  Super::Deinitialize();
}

bool UTensorFlowAgentSubsystem::HasTrainer() const {
  return Link && Link->hasTrainer();
}

int32 UTensorFlowAgentSubsystem::GetPort() const {
  return Link && Settings.launcher.empty() ? Link->port() : 0;
}

void UTensorFlowAgentSubsystem::SetTiming(int32 TicksPerStep, double DeltaSeconds) {
  Settings.timing = {static_cast<std::uint32_t>(TicksPerStep), DeltaSeconds};
}

TArray<UTensorFlowAgentComponent*> UTensorFlowAgentSubsystem::GetAgents() const {
  TArray<UTensorFlowAgentComponent*> Sorted;
  for (const auto& Entry : Agents) {
    if (UTensorFlowAgentComponent* Agent = Entry.second.Get()) Sorted.Add(Agent);
  }
  // Shorter first, so that Cart_10 follows Cart_9.
  Sorted.Sort([](const UTensorFlowAgentComponent& A, const UTensorFlowAgentComponent& B) {
    const FString First = A.GetPathName(), Second = B.GetPathName();
    return First.Len() != Second.Len() ? First.Len() < Second.Len() : First < Second;
  });
  return Sorted;
}

void UTensorFlowAgentSubsystem::AddAgent(UTensorFlowAgentComponent* Agent) {
  Agents[Agent] = Agent;
  if (Link && Agent->IsTrained()) Link->join(Agent->GetHooks());
}

void UTensorFlowAgentSubsystem::RemoveAgent(UTensorFlowAgentComponent* Agent, const tfue::Departure& Departure) {
  Agents.erase(Agent);
  if (Link) Link->leave(*Agent->GetHooks(), Departure);
}

void UTensorFlowAgentSubsystem::ReportSound(FVector Location, float Loudness, float Frequency, float Range,
                                            float Duration, AActor* Source) {
  const FVector Metres = Location * 0.01;
  const tfue::ReportedSound Sound{{Metres.X, Metres.Y, Metres.Z}, Loudness, Frequency, Range * 0.01,
                                  GetWorld()->GetTimeSeconds(),   Duration, Source};
  TensorFlow::Succeeded(Sounds.report(Sound), TEXT("Report Sound"));
}

// A game instance that is shutting down has no subsystems.
UTensorFlowTrainerKeeper* UTensorFlowAgentSubsystem::FindKeeper() const {
  const UGameInstance* Game = GetWorld()->GetGameInstance();
  return Game ? Game->GetSubsystem<UTensorFlowTrainerKeeper>() : nullptr;
}

tfue::AgentList UTensorFlowAgentSubsystem::FindTrainedAgents() const {
  tfue::AgentList Hooks;
  for (const UTensorFlowAgentComponent* Agent : GetAgents()) {
    if (Agent->IsTrained()) Hooks.push_back(Agent->GetHooks());
  }
  return Hooks;
}

// From the level before, perhaps in mid-step.
void UTensorFlowAgentSubsystem::TakeOverLink() {
  UTensorFlowTrainerKeeper* Keeper = Link ? nullptr : FindKeeper();
  if (!Keeper || !Keeper->Link) return;
  Link = std::move(Keeper->Link);
  Link->setAgentSource([this] { return FindTrainedAgents(); });
  for (const std::shared_ptr<tfue::Agent>& Hooks : FindTrainedAgents()) Link->join(Hooks);
  LockStep = std::make_shared<FTensorFlowLockStep>(*GetWorld());
  if (Link->isStepping()) LockStep->Run(Link->delta());
}

void UTensorFlowAgentSubsystem::StartTick(UWorld* World, ELevelTick TickType, float DeltaSeconds) {
  if (World != GetWorld() || TickType != LEVELTICK_All || World->IsPaused() || !Link || !Link->isStepping()) return;
  bTickBelongsToStep = true;
  Link->beforeTick();
}

// The core ticker runs once the worlds have ticked, and also while they are paused.
bool UTensorFlowAgentSubsystem::FinishFrame(float DeltaSeconds) {
  TakeOverLink();
  if (!Link && Settings.isEnabled && !Settings.isRecording && !Agents.empty() &&
      FPlatformTime::Seconds() >= NextAttemptTime)
    OpenLink();
  if (std::exchange(bTickBelongsToStep, false)) {
    LockStep->CheckTick();
    Link->afterTick();
  }
  if (Link) ServeTrainer();
  return true;
}

void UTensorFlowAgentSubsystem::OpenLink() {
  tfue::TrainerHost Host;
  Host.findAgents = [this] { return FindTrainedAgents(); };
  Host.seedEngine = [](std::uint64_t Seed) { FMath::RandInit(static_cast<int32>(Seed % MAX_int32)); };
  Host.log = [](const std::string& Line) { UE_LOG(LogTensorFlow, Display, TEXT("%s"), *TensorFlow::FromUtf8(Line)); };
  auto Opened = tfue::TrainerLink::open(Settings, std::move(Host));
  if (Opened) {
    Link = std::move(*Opened);
    if (GetPort() != 0) {
      UE_LOG(LogTensorFlow, Display, TEXT("Waiting for a trainer on port %d."), GetPort());
    }
    return;
  }
  // Said once, and tried again each second, so that freeing the port is enough.
  if (NextAttemptTime == 0) TensorFlow::Succeeded(Opened, TEXT("Training"));
  NextAttemptTime = FPlatformTime::Seconds() + 1;
  if (!Settings.launcher.empty()) RequestEngineExit(TEXT("The trainer that launched the game cannot be reached."));
}

void UTensorFlowAgentSubsystem::ServeTrainer() {
  // Should the game refuse to pause, only waiting here keeps the world still.
  do {
    Link->serve(Link->hasTrainer() ? TrainerPatience : tfue::Seconds(0));
    if (Link->hasTrainer() && !LockStep) LockStep = std::make_shared<FTensorFlowLockStep>(*GetWorld());
  } while (Link->hasTrainer() && !Link->isStepping() && !LockStep->Hold());

  if (Link->isStepping()) LockStep->Run(Link->delta());
  if (!Link->hasTrainer()) LockStep.reset();
  if (Link->isFinished()) RequestEngineExit(TEXT("The trainer that launched the game has left."));
}
