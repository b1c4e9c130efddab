// Whole games on the stand-in, for test_training.py's trainers. ARGUMENTS in the environment is the command line.

#include <cstdlib>

#include "Case.h"
#include "Core/Platform/Socket.h"
#include "CoreGlobals.h"
#include "Editor/EditorPerformanceSettings.h"
#include "Misc/App.h"
#include "Misc/CommandLine.h"
#include "Rl/TensorFlowAgentSubsystem.h"
#include "Rl/TensorFlowSensors.h"
#include "Rl/TensorFlowTrainingSettings.h"
#include "TensorFlowCaseAgents.h"
#include "TensorFlowSampleWorld.h"

namespace {

UTensorFlowAgentSubsystem* StartWalkerGame(UWorld* World = Case::NewWorld()) {
  ATensorFlowCaseWalker* Walker = World->SpawnActor<ATensorFlowCaseWalker>();
  UTensorFlowAgentComponent* Agent = NewObject<UTensorFlowAgentComponent>(Walker);
  Agent->AgentName = TEXT("Walker");
  Agent->Actions = {{TEXT("Wait"), ETensorFlowSpace::Discrete, 2}};
  Agent->ExposedProperties = {TEXT("Speed"), TEXT("Goal"), TEXT("Stats:BallPosition"), TEXT("Place:bLocation")};
  NewObject<UTensorFlowTransformSensor>(Walker, TEXT("Place"));
  World->StandInBeginPlay();
  return World->GetSubsystem<UTensorFlowAgentSubsystem>();
}

void Tell(const std::string& Line) {
  std::printf("%s\n", Line.c_str());
  std::fflush(stdout);
}

}  // namespace

CASE(OnlyTheEditorOrAFlagMakesAGameListen) {
  GetMutableDefault<UTensorFlowTrainingSettings>()->Port = 0;
  const auto Listens = [](bool bEditor, const TCHAR* Flags) {
    GIsEditor = bEditor;
    FCommandLine::StandInText = Flags;
    UTensorFlowAgentSubsystem* Subsystem = StartWalkerGame();
    StandIn::Tick();
    return Subsystem->GetPort() != 0;
  };
  EXPECT(Listens(true, TEXT("")) && Listens(false, TEXT("Map -log -TfueTrain")) && Listens(false, TEXT("-TFUEPORT=0")));
  EXPECT(!Listens(false, TEXT("-log -TfueSeed=1")) && !Listens(true, TEXT("-TfuePort=many")));
  EXPECT_CONTAINS(StandIn::Logged, "Error: Training: The flag -TfuePort=many needs a whole number");

  FCommandLine::StandInText = TEXT("");
  UTensorFlowAgentSubsystem* WithoutAgents = Case::NewWorld()->GetSubsystem<UTensorFlowAgentSubsystem>();
  StandIn::Tick();
  EXPECT_EQUAL(WithoutAgents->GetPort(), 0);
}

CASE(ATakenPortIsReportedAndTriedAgain) {
  std::optional Holder = tfue::Socket::listen("127.0.0.1", 0);
  const int32 Port = GetMutableDefault<UTensorFlowTrainingSettings>()->Port = (*Holder)->localPort();
  UTensorFlowAgentSubsystem* Subsystem = StartWalkerGame();
  StandIn::Tick();
  EXPECT_CONTAINS(StandIn::Logged, "Error: Training: Cannot listen for a trainer on 127.0.0.1:" + std::to_string(Port));
  Holder.reset();
  EXPECT(StandIn::TickUntil([&] { return Subsystem->GetPort() == Port; }));
}

// Says "port N", then "held" each time that it pauses for a trainer, and "free" when all is back as it was.
DRIVEN_CASE(EditorGame) {
  GetMutableDefault<UTensorFlowTrainingSettings>()->Port = 0;
  UWorld* World = Case::NewWorld();
  World->bStandInCanPause = !std::getenv("REFUSES_TO_PAUSE");
  UTensorFlowAgentSubsystem* Subsystem = StartWalkerGame(World);
  StandIn::Tick();
  Tell("port " + std::to_string(Subsystem->GetPort()));
  const bool& bThrottled = GetDefault<UEditorPerformanceSettings>()->bThrottleCPUWhenNotForeground;
  for (bool bWasPaused = false, bHadTrainer = false; true; StandIn::Tick()) {
    EXPECT(bThrottled != Subsystem->HasTrainer() && FApp::UseFixedTimeStep() == Subsystem->HasTrainer());
    if (!std::exchange(bWasPaused, World->IsPaused()) && bWasPaused) Tell("held");
    if (std::exchange(bHadTrainer, Subsystem->HasTrainer()) && !bHadTrainer) Tell(bWasPaused ? "stuck" : "free");
    if (!bHadTrainer) StandIn::TickUntil([&] { return Subsystem->HasTrainer(); });
  }
}

DRIVEN_CASE(PackagedSample) {
  GIsEditor = false;
  FCommandLine::StandInText = StandIn::Widen(std::getenv("ARGUMENTS")).c_str();
  UWorld* World = Case::NewWorld();
  World->SpawnActor<ATensorFlowSampleWorld>()->Sample =
      static_cast<ETensorFlowSample>(std::atoi(std::getenv("SAMPLE")));
  World->StandInBeginPlay();
  while (!StandIn::bExitRequested) StandIn::Tick();
}
