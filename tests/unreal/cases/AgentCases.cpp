// The agent component, its sensors and its actuator, driven by the core's step loop. test_training.py adds Python.

#include <cstring>

#include "Case.h"
#include "Core/Rl/StepLoop.h"
#include "Engine/LocalPlayer.h"
#include "EnhancedInputSubsystems.h"
#include "GameFramework/InputSettings.h"
#include "GameFramework/MovementComponent.h"
#include "GameFramework/PlayerController.h"
#include "Misc/App.h"
#include "Rl/TensorFlowAgentSubsystem.h"
#include "Rl/TensorFlowHearingSensor.h"
#include "Rl/TensorFlowInputActuator.h"
#include "Rl/TensorFlowSensors.h"
#include "Rl/TensorFlowSurroundingsSensors.h"
#include "TensorFlowCaseAgents.h"

namespace {

template <typename AgentType = UTensorFlowAgentComponent>
struct TAgentRig {
  TAgentRig() {
    GIsEditor = false;  // So that nothing listens.
    Agent->AgentName = TEXT("Walker");
    Agent->Actions = {{TEXT("Wait"), ETensorFlowSpace::Discrete, 2}};
  }

  template <typename T>
  T* Add(const TCHAR* Name) {
    return NewObject<T>(Walker, Name);
  }

  // These give the failure, or nothing.
  std::string Start() {
    World->StandInBeginPlay();
    tfue::Result<tfue::Roster> Roster = tfue::Roster::growing({Agent->GetHooks()});
    if (!Roster) return Roster.failure().message;
    return Loop.emplace(std::move(*Roster), 1).reset().failure().message;
  }

  std::string Step(const std::vector<float>& Action = {0}, uint32 Ticks = 1) {
    Group().actions = Action;
    tfue::Status Status = Loop->beginStep({Ticks, 0.25}, tfue::AutoReset::SameStep);
    while (Loop->isStepping()) {
      Loop->beforeTick();
      StandIn::Tick(0.25f);
      Status = Loop->afterTick();
    }
    return Status.failure().message;
  }

  tfue::AgentGroup& Group() { return Loop->groups()[0]; }

  /// Each field as "name: values; ", to two decimals.
  std::string Seen() {
    std::string Text;
    for (std::size_t Index = 0; Index < Group().observations.size(); ++Index) {
      const tfue::Field& Field = Group().observationFields[Index];
      const std::byte* Bytes = Group().observations[Index].data();
      Text += Field.name + ":";
      for (std::size_t Place = 0; Place < Field.size(); ++Place) {
        float Value = static_cast<uint8>(Bytes[Place]);
        if (Field.type == tfue::ElementType::Float32) std::memcpy(&Value, Bytes + 4 * Place, 4);
        Text += Case::Show(FString::Printf(TEXT(" %g"), std::round(Value * 100.0) / 100 + 0.0));
      }
      Text += "; ";
    }
    return Text;
  }

  UWorld* World = Case::NewWorld();
  ATensorFlowCaseWalker* Walker = World->SpawnActor<ATensorFlowCaseWalker>();
  AgentType* Agent = NewObject<AgentType>(Walker);
  std::optional<tfue::StepLoop> Loop;
};

struct FPlayerRig : TAgentRig<> {
  FPlayerRig() {
    Agent->Actions.Empty();
    Add<UTensorFlowTransformSensor>(TEXT("Place"));
    Walker->StandInController = Player;
    Player->StandInPlayer = NewObject<ULocalPlayer>();
    UInputSettings::GetInputSettings()->StandInActions = {{TEXT("Fire"), {TEXT("F")}}};
    UInputSettings::GetInputSettings()->StandInAxes = {{TEXT("Walk"), {TEXT("GamepadAxisY")}, 1},
                                                       {TEXT("Walk"), {TEXT("W")}, 1},
                                                       {TEXT("Walk"), {TEXT("S")}, -1},
                                                       {TEXT("Look"), {TEXT("MouseAxisY")}, -2}};
  }

  TArray<FString> TakeKeys() { return std::exchange(Player->StandInKeys, {}); }

  APlayerController* Player = World->SpawnActor<APlayerController>();
  UTensorFlowInputActuator* Input = Add<UTensorFlowInputActuator>(TEXT("Input"));
};

}  // namespace

CASE(AgentEventsObserveMaskActAndReward) {
  TAgentRig Rig;
  UTensorFlowAgentComponent* Agent = Rig.Agent;
  Agent->Observations = {{TEXT("Aim"), ETensorFlowSpace::MultiDiscrete, 1, {2, 4}}};
  Agent->Actions = {{TEXT("Move"), ETensorFlowSpace::Box, 2},
                    {TEXT("Jump"), ETensorFlowSpace::Discrete, 2},
                    {TEXT("Aim"), ETensorFlowSpace::MultiDiscrete, 1, {2, 4}}};
  Agent->bUseActionMask = true;
  Agent->bApplyActionEveryTick = false;
  TArray<float> Applied;
  Agent->OnResetEpisode.StandInListen([&](int32) { Agent->AddReward(100), Agent->EndEpisode(); });
  Agent->OnApplyAction.StandInListen([&](const TArray<float>& Action) { Applied.Append(Action); });
  Agent->OnCalculateReward.StandInListen([&] { Agent->AddReward(1), Agent->AddTeamReward(0.5f); });
  Agent->OnObserve.StandInListen([&] {
    Agent->SetObservation(TEXT("aim"), Agent->GetAction(TEXT("Aim")));
    Agent->ForbidChoice(TEXT("Aim"), Applied.IsEmpty() ? 0 : 3, 1);
  });
  EXPECT_EQUAL(Rig.Start(), "");
  EXPECT(Rig.Group().masks == std::vector<uint8>{1, 1, 1, 1, 0, 1, 1, 1});
  EXPECT_EQUAL(Rig.Step({0.5f, 7, 1, 1, 2}, 2), "");
  EXPECT_EQUAL(Applied, TArray<float>{0.5f, 1, 1, 1, 2});
  EXPECT_EQUAL(Rig.Seen(), "Aim: 1 2; ");
  EXPECT(Rig.Group().masks == std::vector<uint8>{1, 1, 1, 1, 1, 1, 1, 0});
  EXPECT(Rig.Group().rewards[0] == 3 && !Rig.Group().terminated[0]);

  Agent->SetMetric(TEXT("success"), 1);
  Agent->EndEpisode(ETensorFlowEnding::Truncated);
  Rig.Step({0, 0, 0, 0, 0});
  EXPECT(Rig.Group().truncated[0] && Rig.Group().finalMetrics[0] == tfue::Metrics{{"success", 1}});
}

CASE(AgentHooksCanBeOverridden) {
  TAgentRig<UTensorFlowCaseSlowAgent> Rig;
  Rig.Agent->Observations = {{TEXT("Ticks")}};
  EXPECT_EQUAL(Rig.Start(), "");
  EXPECT_EQUAL(Rig.Step(), "");
  EXPECT_EQUAL(Rig.Seen(), "Ticks: 3; ");
  EXPECT_EQUAL(Rig.Group().rewards[0], 1.5f);
}

CASE(AgentMistakesAreNamed) {
  const auto FailureOf = [](const std::function<void(UTensorFlowAgentComponent*)>& Observe) {
    TAgentRig Rig;
    Rig.Agent->Observations = {{TEXT("Health")}};
    Rig.Agent->OnObserve.StandInListen([&] { Observe(Rig.Agent); });
    return Rig.Start();
  };
  EXPECT_EQUAL(FailureOf([](auto*) {}), "Agent Walker in arena 0: Observe did not set its observation 'Health'.");
  EXPECT_CONTAINS(FailureOf([](auto* Agent) { Agent->SetObservation(TEXT("Helth"), {1}); }),
                  "no observation named 'Helth'");
  EXPECT_CONTAINS(FailureOf([](auto* Agent) { Agent->SetObservation(TEXT("Health"), {1, 2}); }), "has 2 values");
  EXPECT_CONTAINS(FailureOf([](auto* Agent) { Agent->GetAction(TEXT("Run")); }), "no action named 'Run'");
  EXPECT_CONTAINS(FailureOf([](auto* Agent) { Agent->ForbidChoice(TEXT("Wait"), 0); }), "needs Use Action Mask");
  EXPECT_CONTAINS(FailureOf([](auto* Agent) { Agent->bUseActionMask = true, Agent->ForbidChoice(TEXT("Wait"), 2); }),
                  "has no choice 2");
  EXPECT_CONTAINS(FailureOf([](auto* Agent) { Agent->GetOwner()->Destroy(); }), "was destroyed");
}

CASE(AnAgentHearsEachSoundOnceByDirectionAndPitch) {
  TAgentRig Rig;
  UTensorFlowHearingSensor* Ears = Rig.Add<UTensorFlowHearingSensor>(TEXT("Ears"));
  Ears->Directions = 4;
  Ears->Bands = 2;
  Rig.Walker->Speed = 0;
  UTensorFlowAgentSubsystem* Level = Rig.World->GetSubsystem<UTensorFlowAgentSubsystem>();
  Level->ReportSound(FVector(100, 0, 0));
  Rig.Start();
  EXPECT_EQUAL(Rig.Seen(), "Ears: 0 0 0 0 0 0 0 0; ");

  Level->ReportSound(FVector(0, 1000, 0), 1, 50);  // Low, on the right, at half its range.
  Level->ReportSound(FVector(-300, -300, 0), 2, 800, 1e9f,
                     0.4f);  // Between two bands and two directions, for two steps.
  Level->ReportSound(FVector(100, 0, 0), 1, 440, 2000, 0, Rig.Walker);
  Level->ReportSound(FVector(0, 0, 2500));
  Rig.Step();
  EXPECT_EQUAL(Rig.Seen(), "Ears: 0 0 0.5 0 0.5 0.5 0.5 0.5; ");
  EXPECT(Rig.Loop->reset(std::vector{tfue::kKeepEpisode}));
  EXPECT_EQUAL(Rig.Seen(), "Ears: 0 0 0.5 0 0.5 0.5 0.5 0.5; ");
  Rig.Walker->SetActorLocationAndRotation(FVector::ZeroVector, FRotator(0, 180, 0), false, nullptr,
                                          ETeleportType::TeleportPhysics);
  Rig.Step();
  EXPECT_EQUAL(Rig.Seen(), "Ears: 0.5 0.5 0.5 0.5 0 0 0 0; ");
  Rig.Step();
  EXPECT_EQUAL(Rig.Seen(), "Ears: 0 0 0 0 0 0 0 0; ");

  Level->ReportSound(FVector::ZeroVector, 1, 0);
  EXPECT_CONTAINS(StandIn::Logged, "Error: Report Sound: A sound needs");
}

CASE(ADestroyedSensorFailsTheStep) {
  TAgentRig Rig;
  UTensorFlowSensor* Sensor = Rig.Add<UTensorFlowTransformSensor>(TEXT("Place"));
  Rig.Agent->RewardProperty = TEXT("Score");
  Rig.Start();
  Sensor->DestroyComponent();
  StandIn::CollectGarbage();
  EXPECT_CONTAINS(Rig.Step(), "Agent Walker in arena 0: it, or one of its sensors or actuators, was destroyed");
}

CASE(PropertiesGiveObservationsRewardAndEnding) {
  TAgentRig Rig;
  Rig.Walker->Friend = Rig.World->SpawnActor<ATensorFlowCaseWalker>();
  Rig.Walker->StandInLocation = FVector(500, 0, 0);
  Rig.Agent->RewardProperty = TEXT("Score");
  Rig.Agent->EndingProperty = TEXT("bArrived");
  Rig.Add<UMovementComponent>(TEXT("Legs"));
  Rig.Add<UTensorFlowPropertySensor>(TEXT("A"))->Properties = {
      TEXT("score"),   TEXT("Stats"),       TEXT("Stats:BallPosition:Y"),
      TEXT("Charges"), TEXT("Friend:Goal"), TEXT("B:bVelocity")};
  Rig.Add<UTensorFlowTransformSensor>(TEXT("B"))->bVelocity = true;
  const std::string Still =
      "Stats: 7 1 2.5 3 0; Stats:BallPosition:Y: 2.5; Charges: 0.5 0.25; Friend:Goal: 11; B:bVelocity: 1; ";
  EXPECT_EQUAL(Rig.Start(), "");
  EXPECT_EQUAL(Rig.Step({0}, 4), "");
  EXPECT_EQUAL(Rig.Seen(), "score: 9; " + Still + "B: 1 0 0 1 0 0; ");
  EXPECT_EQUAL(Rig.Group().rewards[0], 4.0f);
  Rig.Step({0}, 4);
  EXPECT(Rig.Group().rewards[0] == 2 && Rig.Group().terminated[0]);
  EXPECT_EQUAL(Rig.Seen(), "score: 5; " + Still + "B: 0 0 0 0 0 0; ");
  Rig.Step();
  EXPECT(Rig.Group().rewards[0] == 1 && !Rig.Group().terminated[0]);
}

CASE(WrongPropertyPathsAreNamed) {
  const auto FailureOf = [](const TCHAR* Path) {
    TAgentRig Rig;
    Rig.Add<UTensorFlowPropertySensor>(TEXT("Sensor"))->Properties = {Path};
    return Rig.Start();
  };
  EXPECT_EQUAL(FailureOf(TEXT("Helth")),
               "Agent Walker: the property 'Helth' does not exist: TensorFlowCaseWalker has no Helth.");
  EXPECT_CONTAINS(FailureOf(TEXT("Title")), "holds no numbers");
  EXPECT_CONTAINS(FailureOf(TEXT("")), "holds no numbers");
  EXPECT_CONTAINS(FailureOf(TEXT("Score:X")), "has nothing inside it");
  EXPECT_CONTAINS(FailureOf(TEXT("Friend:Score")), "Friend is None");
  TAgentRig Rig;
  Rig.Agent->RewardProperty = TEXT("Charges");
  EXPECT_CONTAINS(Rig.Start(), "has 2 numbers, not 1");
}

CASE(TransformsAndRaysAreRelativeToTheAgent) {
  TAgentRig Rig;
  Rig.Walker->StandInLocation = FVector(1000, 0, 0);
  Rig.Walker->StandInRotation = FRotator(0, 90, 0);
  Rig.Walker->StandInRadius = 50;
  AActor* Coin = Rig.World->SpawnActor<AActor>();
  Coin->StandInLocation = FVector(700, 0, 0);  // To the agent's right.
  Coin->StandInRadius = 100;
  Coin->Tags = {TEXT("Coin")};
  Coin->bStandInHidden = true;
  auto* Rays = Rig.Add<UTensorFlowRaySensor>(TEXT("Rays"));
  Rays->Rays = 3, Rays->Spread = 180, Rays->Length = 1000, Rays->DetectedTags = {TEXT("Wall"), TEXT("Coin")};
  auto* Way = Rig.Add<UTensorFlowTransformSensor>(TEXT("Way"));
  Way->Target = Coin;
  Way->bRotation = Way->bScale = Way->bVisibility = true;
  EXPECT_EQUAL(Rig.Start(), "");
  EXPECT_EQUAL(Rig.Seen(), "Rays: 1 0 0 1 0 0 0.2 0 1; Way: 0 3 0 0 -1 0 0 0 1 1 1 1 0; ");
  Coin->Destroy();
  EXPECT_CONTAINS(Rig.Step(), "the target of its sensor Way is gone");
}

CASE(NearbyActorsAndAGridAreRelativeToTheAgent) {
  TAgentRig Rig;
  Rig.Walker->StandInLocation = FVector(1000, 0, 0);
  Rig.Walker->StandInRotation = FRotator(0, 90, 0);
  Rig.Walker->Tags = {TEXT("Foe")};
  const auto Place = [&](double Ahead, double Right, const TCHAR* Tag) {
    AActor* Actor = Rig.World->SpawnActor<AActor>();
    Actor->StandInLocation = FVector(1000 - Right, Ahead, 0);
    Actor->Tags = {Tag};
    return Actor;
  };
  Place(0, 500, TEXT("Coin"));
  AActor* Foe = Place(100, -100, TEXT("Foe"));
  AActor* Coin = Place(0, 100, TEXT("Coin"));
  Place(10, 0, TEXT("Rock"));
  Place(700, 0, TEXT("Foe"));
  auto* Near = Rig.Add<UTensorFlowNearbySensor>(TEXT("Near"));
  Near->Range = 600, Near->Capacity = 2;
  auto* Grid = Rig.Add<UTensorFlowGridSensor>(TEXT("Grid"));
  Grid->Rows = Grid->Columns = 3;
  Near->DetectedTags = Grid->DetectedTags = {TEXT("Coin"), TEXT("Foe")};
  EXPECT_EQUAL(Rig.Start(), "");
  EXPECT_EQUAL(Rig.Seen(), "Grid: 0 1 0 0 0 0 0 0 0 0 1 0 0 0 0 0 0 0; Near: 1 0 1 0 0 0 0 1 0 1 1 -1 0 0 0 0 0 1; ");
  Rig.Walker->Speed = 0;
  Foe->bStandInHidden = true;
  Coin->Destroy();
  EXPECT_EQUAL(Rig.Step(), "");
  EXPECT_EQUAL(Rig.Seen(), "Grid: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0; Near: 1 0 5 0 0 0 0 1 0 0 0 0 0 0 0 0 0 0; ");
}

CASE(AGridSeesActorsAtAnyHeight) {
  TAgentRig Rig;
  AActor* Coin = Rig.World->SpawnActor<AActor>();
  Coin->StandInLocation = FVector(0, 0, -5000);
  Coin->Tags = {TEXT("Coin")};
  auto* Grid = Rig.Add<UTensorFlowGridSensor>(TEXT("Grid"));
  Grid->Rows = Grid->Columns = 1;
  Grid->DetectedTags = {TEXT("Coin")};
  EXPECT_EQUAL(Rig.Start(), "");
  EXPECT_EQUAL(Rig.Seen(), "Grid: 1; ");
}

CASE(ASensorOfTheSurroundingsNeedsATag) {
  TAgentRig Rig;
  Rig.Add<UTensorFlowGridSensor>(TEXT("Grid"));
  EXPECT_CONTAINS(Rig.Start(), "its sensor Grid needs at least one of Detected Tags");
}

CASE(ABlueprintObservesAListOfEntitiesButCannotActWithOne) {
  TAgentRig Rig;
  FTensorFlowField List{TEXT("Foes"), ETensorFlowSpace::EntityList, 2};
  List.Capacity = 2;
  Rig.Agent->Observations = {List};
  EXPECT_CONTAINS(Rig.Start(), "Foes");
  Rig.Agent->SetObservation(TEXT("Foes"), {7, 8});
  EXPECT_EQUAL(Rig.Loop->reset().failure().message, "");
  EXPECT_EQUAL(Rig.Seen(), "Foes: 1 7 8 0 0 0; ");
  Rig.Agent->SetObservation(TEXT("Foes"), {});
  EXPECT_EQUAL(Rig.Step(), "");
  EXPECT_EQUAL(Rig.Seen(), "Foes: 0 0 0 0 0 0; ");
  Rig.Agent->SetObservation(TEXT("Foes"), {7, 8, 9});
  EXPECT_CONTAINS(Rig.Step(), "has 3 values, but takes 2 for each of up to 2 entities");
  Rig.Agent->Actions = {List};
  EXPECT_CONTAINS(Rig.Start(), "only be observed");
}

CASE(CamerasGiveRowsOfRgbGreyAndDepthOfThisTick) {
  TAgentRig Rig;
  for (const auto& [Name, Picture] :
       {std::pair(TEXT("Colour"), ETensorFlowPicture::Colour), std::pair(TEXT("Grey"), ETensorFlowPicture::Grey),
        std::pair(TEXT("Depth"), ETensorFlowPicture::Depth)}) {
    auto* Camera = Rig.Add<UTensorFlowCameraSensor>(Name);
    Camera->Picture = Picture, Camera->Width = 3, Camera->Height = 2, Camera->DepthRange = 160;
  }
  Rig.Walker->Speed = 360;
  EXPECT_EQUAL(Rig.Start(), "");
  StandIn::CollectGarbage();
  EXPECT_EQUAL(Rig.Step(), "");
  EXPECT_EQUAL(
      Rig.Seen(),
      "Colour: 0 0 90 1 0 90 2 0 90 0 1 90 1 1 90 2 1 90; Depth: 0 0.63 1 0 0.63 1; Grey: 30 30 31 30 31 31; ");

  EXPECT(Rig.Agent->GetHooks()->render()->shape == tfue::Shape{2, 3, 3});
  Rig.Add<UTensorFlowCameraSensor>(TEXT("Viewer"))->bObserved = false;
  EXPECT(Rig.Agent->GetHooks()->render()->shape == tfue::Shape{84, 84, 3});
  FApp::bStandInCanRender = false;
  EXPECT_CONTAINS(Rig.Step(), "Agent Walker in arena 0: its camera cannot render");
}

CASE(EnhancedInputIsInjectedInEveryTick) {
  FPlayerRig Rig;
  Rig.Input->InputActions = {NewObject<UInputAction>(nullptr, TEXT("Move")),
                             NewObject<UInputAction>(nullptr, TEXT("Jump"))};
  Rig.Input->InputActions[0]->ValueType = EInputActionValueType::Axis2D;
  EXPECT_EQUAL(Rig.Start(), "");
  EXPECT_EQUAL(Rig.Step({2, 1, 0}, 2), "");
  EXPECT_EQUAL(Rig.Step({0, 0, 1}), "");
  EXPECT(Rig.Group().actionFields[0].choices == std::vector{3, 3, 2});
  EXPECT(Rig.Group().actionFields[0].inputs == std::vector<std::string>{"Move.X", "Move.Y", "Jump"});
  EXPECT_EQUAL(GetDefault<UEnhancedInputLocalPlayerSubsystem>()->StandInInjections, "Move -1 1, Move -1 1, Jump 1 0, ");
}

CASE(LegacyKeysAreHeldAcrossStepsAndLetGo) {
  FPlayerRig Rig;
  Rig.Input->Mappings = {TEXT("Walk"), TEXT("Look"), TEXT("Fire")};
  Rig.Input->bContinuous = true;
  EXPECT_EQUAL(Rig.Start(), "");
  EXPECT_EQUAL(Rig.Step({0.5f, 1, 0.1f}, 2), "");
  EXPECT_EQUAL(Rig.TakeKeys(), "press W 0.5, sample MouseAxisY -0.5, press F 1, sample MouseAxisY -0.5, ");
  Rig.Step({-1, 0, 1});
  EXPECT_EQUAL(Rig.TakeKeys(), "release W 0, press S 1, sample MouseAxisY 0, ");
  Rig.Loop.reset();
  EXPECT_EQUAL(Rig.TakeKeys(), "release S 0, release F 0, ");
}

// For test_timelines.py, which reads the recording. Each of the three steps lasts two ticks.
DRIVEN_CASE(APersonPlaysAndIsRecorded) {
  FPlayerRig Rig;
  Rig.Input->InputActions = {NewObject<UInputAction>(nullptr, TEXT("Move"))};
  Rig.Input->InputActions[0]->ValueType = EInputActionValueType::Axis2D;
  Rig.Input->Mappings = {TEXT("Walk"), TEXT("Fire")};
  Rig.Agent->Control = ETensorFlowControl::Game;
  Rig.Agent->bRecord = true;
  Rig.Agent->MaxSteps = 3;
  Rig.World->GetSubsystem<UTensorFlowAgentSubsystem>()->SetTiming(2, 0.25);
  Rig.World->StandInBeginPlay();
  const std::pair<FVector, const TCHAR*> Ticks[] = {{FVector(1, -0.2, 0), TEXT("")}, {FVector(1, 0, 0), TEXT("")},
                                                    {FVector(0, 0, 0), TEXT("")},    {FVector(0, -1, 0), TEXT("F")},
                                                    {FVector(0, 0, 0), TEXT("S")},   {FVector(0, 0, 0), TEXT("")}};
  for (const auto& [Stick, Key] : Ticks) {
    GetMutableDefault<UEnhancedPlayerInput>()->StandInValues[Rig.Input->InputActions[0]] = Stick;
    Rig.Player->StandInHeldKey = Key;
    StandIn::Tick(0.25f);
  }
  EXPECT(Rig.TakeKeys().IsEmpty() && GetDefault<UEnhancedInputLocalPlayerSubsystem>()->StandInInjections.IsEmpty());
}

CASE(InputNeedsAPlayerAndKnownMappings) {
  FPlayerRig Rig;
  Rig.Input->Mappings = {TEXT("Fly")};
  EXPECT_EQUAL(Rig.Start(), "Agent Walker: the project has no axis or action mapping named 'Fly'.");
  Rig.Walker->StandInController = nullptr;
  EXPECT_CONTAINS(Rig.Start(), "Auto Possess Player");
}
