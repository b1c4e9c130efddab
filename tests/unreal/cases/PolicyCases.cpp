// Agents on policy files, and the Run ONNX Model nodes. test_policies.py makes the models.

#include <cstdlib>

#include "Case.h"
#include "HAL/PlatformProperties.h"
#include "Policy/TensorFlowModelRun.h"
#include "Rl/TensorFlowAgentComponent.h"
#include "Rl/TensorFlowAgentSubsystem.h"
#include "Rl/TensorFlowTrainingSettings.h"
#include "TensorFlowSampleWorld.h"
#include "TensorFlowSettings.h"

namespace {

/// The editor finds the library in the project's Python, and a packaged game beside its own binaries.
UWorld* NewPolicyWorld() {
  GetMutableDefault<UTensorFlowTrainingSettings>()->Port = 0;
  if (const char* Python = std::getenv("EDITOR_PYTHON")) {
    GetMutableDefault<UTensorFlowSettings>()->BasePython.FilePath = StandIn::Widen(Python).c_str();
    GetMutableDefault<UTensorFlowSettings>()->bUsePythonAsIs = true;
  } else {
    GIsEditor = false;
    FPlatformProperties::bStandInCooked = true;
  }
  UWorld* World = Case::NewWorld();
  World->StandInBeginPlay();
  return World;
}

/// Observes its Sight, and notes all that happens to it. double.onnx answers with twice that.
struct FPolicyRig {
  explicit FPolicyRig(UWorld* World, float InSight = 1, const TCHAR* File = TEXT("Content/double.onnx"))
      : Agent(Case::NewComponent<UTensorFlowAgentComponent>(World)), Sight(InSight) {
    Agent->Observations = {{TEXT("Sight")}};
    Agent->Actions = {{.Name = TEXT("Move"), .Low = -100, .High = 100}};
    Agent->Control = ETensorFlowControl::Policy;
    Agent->OnResetEpisode.StandInListen([this](int32 Seed) { Seeds.Add(Seed); });
    Agent->OnObserve.StandInListen([this] { Agent->SetObservation(TEXT("Sight"), {Sight}); });
    Agent->OnApplyAction.StandInListen([this](const TArray<float>& Action) { Moves.Append(Action); });
    Agent->OnPolicyError.StandInListen([this](const FString& Message) { Error += Message; });
    Agent->GetOwner()->DispatchBeginPlay();
    Agent->Policy.File.FilePath = File;  // As the actor's own Begin Play might.
  }

  bool WaitForMoves(int32 Count) {
    return StandIn::TickUntil([&] { return Moves.Num() >= Count || !Error.IsEmpty(); }) && Error.IsEmpty();
  }

  FString WaitForError() {
    StandIn::TickUntil([&] { return !Moves.IsEmpty() || !Error.IsEmpty(); });
    return Moves.IsEmpty() ? Error : FString();
  }

  UTensorFlowAgentComponent* Agent;
  float Sight;
  TArray<int32> Seeds;
  TArray<float> Moves;
  FString Error;
};

/// "values" from the success pin, or "failed: error".
std::string RunModelNode(UObject* Context, const TCHAR* File, const TArray<FTensorFlowTensor>& Inputs) {
  std::string Pins;
  UTensorFlowModelRun* Node = UTensorFlowModelRun::RunOnnxModel(Context, File, Inputs);
  Node->OnSuccess.StandInListen([&](const auto& Outputs, const auto& Names, const auto&) {
    Pins += Case::Show(Names) + Case::Show(Outputs[0].Shape) + Case::Show(Outputs[0].Values);
  });
  Node->OnFailure.StandInListen(
      [&](const auto&, const auto&, const FString& Why) { Pins += "failed: " + Case::Show(Why); });
  Node->Activate();
  StandIn::CollectGarbage();
  StandIn::TickUntil([&] { return !Pins.empty(); });
  return Pins;
}

}  // namespace

DRIVEN_CASE(OneSettingSwitchesAnAgentBetweenTrainerAndPolicy) {
  UWorld* World = NewPolicyWorld();
  FPolicyRig Rig(World);
  EXPECT(!Rig.Agent->IsTrained() && Rig.WaitForMoves(1));
  Rig.Sight = 80;
  EXPECT(Rig.WaitForMoves(6));
  EXPECT_EQUAL(Rig.Moves, TArray<float>{2, 2, 2, 2, 100, 100});

  World->bStandInPaused = true;
  StandIn::Tick();
  World->bStandInPaused = false;
  Rig.Agent->SetControl(ETensorFlowControl::Trainer);
  StandIn::Tick();
  EXPECT(Rig.Agent->IsTrained() && Rig.Moves.Num() == 6 && Rig.Seeds.Num() == 1);
  Rig.Agent->SetControl(ETensorFlowControl::Policy);
  EXPECT(Rig.WaitForMoves(7) && Rig.Seeds.Num() == 2);
}

// Says "port N", and then plays its policy's agent against a trainer's until that leaves.
DRIVEN_CASE(PolicyBesideTrainer) {
  UWorld* World = NewPolicyWorld();
  const UTensorFlowAgentSubsystem* Training = World->GetSubsystem<UTensorFlowAgentSubsystem>();
  FPolicyRig Opponent(World), Pupil(World);
  Pupil.Agent->AgentName = TEXT("Pupil");
  Pupil.Agent->SetControl(ETensorFlowControl::Trainer);
  EXPECT(Opponent.WaitForMoves(1));
  std::printf("port %d\n", Training->GetPort());
  std::fflush(stdout);
  EXPECT(Pupil.WaitForMoves(1));
  const int32 Lead = Opponent.Moves.Num() - Pupil.Moves.Num();
  EXPECT(StandIn::TickUntil([&] { return !Training->HasTrainer(); }));
  EXPECT(Pupil.Moves.Num() == 12 && Pupil.Moves.Last() == 7 && Opponent.Moves.Num() == 12 + Lead);
}

DRIVEN_CASE(AgentsSpawnAndDieWhileOthersDecideOffTheGameThread) {
  UWorld* World = NewPolicyWorld();
  FPolicyRig Stays(World, 1), Dies(World, 2);
  Stays.Agent->Arena = Dies.Agent->Arena = TEXT("Room");
  Stays.Agent->Policy.bOffGameThread = true;
  Dies.Agent->OnCalculateReward.StandInListen([&] { Dies.Agent->DestroyComponent(); });
  EXPECT(Stays.WaitForMoves(2));
  StandIn::CollectGarbage();
  FPolicyRig Late(World, 3);
  EXPECT(Late.WaitForMoves(1) && Stays.WaitForMoves(20));
  EXPECT(Stays.Moves.Last() == 2 && Stays.Seeds.Num() == 1 && Late.Moves[0] == 6);
  EXPECT_EQUAL(Dies.Moves, TArray<float>{4});
}

DRIVEN_CASE(APolicySeedRepeatsAndDiffersBetweenAgents) {
  const auto SeedsOfPlay = [](int32 Seed) {
    UWorld* World = NewPolicyWorld();
    FPolicyRig First(World), Second(World);
    First.Agent->Policy.Seed = Second.Agent->Policy.Seed = Seed;
    EXPECT(Second.WaitForMoves(1) && First.Seeds[0] != Second.Seeds[0]);
    World->DestroyWorld(false);
    return Case::Show(First.Seeds) + Case::Show(Second.Seeds);
  };
  EXPECT(SeedsOfPlay(7) == SeedsOfPlay(7) && SeedsOfPlay(7) != SeedsOfPlay(8) && SeedsOfPlay(-1) != SeedsOfPlay(-1));
}

DRIVEN_CASE(APolicyThatCannotRunSaysWhyAndTurnsItsAgentOff) {
  UWorld* World = NewPolicyWorld();
  FPolicyRig Unnamed(World, 1, TEXT("")), Missing(World, 1, TEXT("Content/missing.onnx"));
  FPolicyRig Misfit(World, 1, TEXT("Content/slow.onnx")), Overflowing(World, 3e38f), Sound(World);
  EXPECT_CONTAINS(Unnamed.WaitForError(), "has Control set to Policy, but no File");
  EXPECT_CONTAINS(Missing.WaitForError(), "Content/missing.onnx: No such file");
  EXPECT_CONTAINS(Misfit.WaitForError(), "the decision period is 1 x 0.1 s for the policy, and 4 x 0.016666668 s");
  EXPECT_CONTAINS(Overflowing.WaitForError(), "action 'Move' is inf");
  EXPECT_CONTAINS(StandIn::Logged, "Error: Policy: Cannot read the model");
  EXPECT(Sound.WaitForMoves(8) && Missing.Agent->Control == ETensorFlowControl::Off);

  Misfit.Error.Empty();
  World->GetSubsystem<UTensorFlowAgentSubsystem>()->SetTiming(1, 0.1);
  Misfit.Agent->SetControl(ETensorFlowControl::Policy);
  EXPECT(Misfit.WaitForMoves(1));
}

CASE(APackagedGameWithoutTheLibrarySaysWhereItLooked) {
  FPolicyRig Rig(NewPolicyWorld());
  EXPECT_CONTAINS(Rig.WaitForError(), "Cannot load ONNX Runtime");
  EXPECT_CONTAINS(Rig.Error, "/OnnxRuntime/");
}

// Prints the return of each episode.
DRIVEN_CASE(SampleOnPolicy) {
  UWorld* World = NewPolicyWorld();
  World->bStandInPlaying = false;
  ATensorFlowSampleWorld* Sample = World->SpawnActor<ATensorFlowSampleWorld>();
  Sample->ArenaCount = 4;
  Sample->Control = ETensorFlowControl::Policy;
  Sample->Policy.File.FilePath = TEXT("Content/balancer.onnx");
  Sample->DispatchBeginPlay();
  int32 Ended = 0;
  for (UTensorFlowAgentComponent* Agent : World->GetSubsystem<UTensorFlowAgentSubsystem>()->GetAgents()) {
    Agent->OnPolicyError.StandInListen([](const FString& Message) { EXPECT_EQUAL(Message, ""); });
    Agent->OnPolicyEpisode.StandInListen([&](float Return, int32 Steps) {
      std::printf("%g in %d\n", Return, Steps);
      ++Ended;
    });
  }
  EXPECT(StandIn::TickUntil([&] { return Ended >= 4; }));
}

DRIVEN_CASE(ModelNodesRunAnyFile) {
  UWorld* World = NewPolicyWorld();
  TArray<FTensorFlowTensor> Outputs;
  TArray<FString> Names;
  FString Error;
  const auto Block = [&](const FTensorFlowTensor& Input) {
    return UTensorFlowModelLibrary::RunOnnxModelBlocking(World, TEXT("Content/double.onnx"), {Input}, Outputs, Names,
                                                         Error);
  };
  EXPECT(StandIn::TickUntil([&] { return Block({{1, 2}}); }));
  EXPECT_EQUAL(Outputs[0].Values, TArray<float>{2, 4});
  EXPECT(!Block({{1, 2}, {3}}) && Outputs.IsEmpty());
  EXPECT_CONTAINS(Error, "needs 3 values");

  EXPECT_EQUAL(RunModelNode(World, TEXT("Content/double.onnx"), {{{3, 4}}}), "actions, 2, 1, 6.000000, 8.000000, ");
  EXPECT_CONTAINS(RunModelNode(World, TEXT("Content/missing.onnx"), {}), "failed: Cannot read the model");
  EXPECT_CONTAINS(RunModelNode(nullptr, TEXT("Content/double.onnx"), {}), "failed: A model runs only in a world");

  int32 Refused = 0;
  UWorld* Ending = NewPolicyWorld();
  for (int32 Count = 0; Count < 1030; ++Count) {
    UTensorFlowModelRun* Node = UTensorFlowModelRun::RunOnnxModel(Ending, TEXT("Content/double.onnx"), {{{1}}});
    Node->OnFailure.StandInListen([&](const auto&...) { ++Refused; });
    Node->Activate();
  }
  Ending->DestroyWorld(false);
  StandIn::Tick();
  EXPECT_EQUAL(Refused, 6);
}
