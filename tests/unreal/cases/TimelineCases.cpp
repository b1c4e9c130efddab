// A packaged game in which things happen at given ticks, for test_timelines.py. In the environment, ARGUMENTS is its
// command line, and TIMELINE has "TICK VERB NAME VALUE" for each event. Ticks count from the first reset, and the
// events of tick 0 make each level. An agent named blue_1 is in the team blue, and one named solo in its own arena.
// The events of tick -2 happen as the agent named referee calculates its reward for tick 2.

#include <cstdlib>
#include <map>
#include <sstream>

#include "Case.h"
#include "CoreGlobals.h"
#include "Engine/GameInstance.h"
#include "Misc/CommandLine.h"
#include "Rl/TensorFlowAgentSubsystem.h"
#include "TensorFlowCaseAgents.h"

namespace {

class FTimeline {
 public:
  void Play() {
    LoadLevel();
    while (!StandIn::bExitRequested) {
      if (std::exchange(bLevelIsDue, false)) LoadLevel();
      StandIn::Tick();
    }
  }

 private:
  static int Option(const char* Name) { return std::getenv(Name) ? std::atoi(std::getenv(Name)) : 0; }

  void LoadLevel() {
    if (World) {
      while (!World->StandInActors.IsEmpty()) World->StandInActors[0]->StandInEnd(EEndPlayReason::LevelTransition);
      World->DestroyWorld(false);
      StandIn::CollectGarbage();
    }
    World = Case::NewWorld();
    World->StandInGameInstance = GetMutableDefault<UGameInstance>();
    World->GetSubsystem<UTensorFlowAgentSubsystem>()->SetTiming(1, 1.0 / 60);
    ++Levels;
    Resets = 0;
    // The first frame of a level comes before it has the trainer.
    World->SpawnActor<ATensorFlowCaseDirector>()->OnTick = [this, bIsFirst = true]() mutable {
      if (!std::exchange(bIsFirst, false) || Option("RECORDS")) Perform(++Tick);
    };
    World->StandInBeginPlay();
    Perform(0);
  }

  void Perform(int Now) {
    std::istringstream Events(std::getenv("TIMELINE"));
    std::string Verb, Name;
    float Value = 0;
    for (int When = 0; Events >> When >> Verb >> Name >> Value;) {
      if (When != Now) continue;
      if (Verb == "spawn" || Verb == "bench") Spawn(Name, Verb == "spawn", static_cast<int32>(Value));
      if (Verb == "destroy") Agents[Name]->GetOwner()->Destroy();
      if (Verb == "in" || Verb == "out") Agents[Name]->bInPlay = Verb == "in";
      if (Verb == "reward") Agents[Name]->AddReward(Value);
      if (Verb == "team") Agents[Name]->AddTeamReward(Value);
      if (Verb == "end") Agents[Name]->EndEpisode();
      if (Verb == "finish") Agents[Name]->EndEpisode(ETensorFlowEnding::WholeArena);
      if (Verb == "ask") Agents[Name]->RequestDecision();
      if (Verb == "load") bLevelIsDue = true;
      if (Verb == "crash") std::_Exit(3);
      if (Verb == "quit") StandIn::bExitRequested = true;
    }
  }

  void Spawn(const std::string& Name, bool bInPlay, int32 MaxAgents) {
    const bool bWasPlaying = std::exchange(World->bStandInPlaying, false);
    ATensorFlowCaseWalker* Walker = World->SpawnActor<ATensorFlowCaseWalker>();
    World->bStandInPlaying = bWasPlaying;
    UTensorFlowAgentComponent* Agent = Agents[Name] = NewObject<UTensorFlowAgentComponent>(Walker);
    Agent->AgentName = StandIn::Widen(Name).c_str();
    if (!Name.starts_with("solo")) {
      Agent->Arena = TEXT("Room");
      Agent->Team = StandIn::Widen(Name.substr(0, Name.find('_'))).c_str();
    }
    Agent->bInPlay = bInPlay;
    Agent->MaxAgents = MaxAgents;
    Agent->MaxSteps = Option("MAX_STEPS");
    Agent->bDecideOnDemand = Option("ON_DEMAND") != 0;
    Agent->ExposedProperties = {TEXT("Speed")};
    Agent->Observations = {{TEXT("Seen"), ETensorFlowSpace::Box, 5, {}, 0, 1e6}};
    Agent->Actions = {{TEXT("Pick"), ETensorFlowSpace::Discrete, 3}};
    const auto Applied = std::make_shared<float>();
    Agent->OnApplyAction.StandInListen([Applied](const TArray<float>&) { ++*Applied; });
    Agent->OnObserve.StandInListen([=, this] {
      Agent->SetObservation(TEXT("Seen"),
                            {static_cast<float>(Tick), static_cast<float>(Walker->Speed), Levels, Resets, *Applied});
    });
    Agent->OnChooseAction.StandInListen([=, this] { Agent->SetAction(TEXT("Pick"), {static_cast<float>(Tick % 3)}); });
    Agent->OnResetEpisode.StandInListen([this](int32) {
      ++Resets;
      bLevelIsDue = bLevelIsDue || Option("RESET_LOADS_LEVEL");
    });
    if (Name == "referee") Agent->OnCalculateReward.StandInListen([this] { Perform(-Tick); });
    Walker->DispatchBeginPlay();
  }

  UWorld* World = nullptr;
  std::map<std::string, UTensorFlowAgentComponent*> Agents;
  int Tick = 0;
  float Levels = 0;
  float Resets = 0;  ///< Of agents, in this level.
  bool bLevelIsDue = false;
};

}  // namespace

DRIVEN_CASE(TimelineGame) {
  GIsEditor = false;
  FCommandLine::StandInText = StandIn::Widen(std::getenv("ARGUMENTS")).c_str();
  FTimeline().Play();
}
