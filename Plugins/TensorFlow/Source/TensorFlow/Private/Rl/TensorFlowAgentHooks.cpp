#include "Rl/TensorFlowAgentHooks.h"

#include "Components/PrimitiveComponent.h"
#include "GameFramework/Actor.h"
#include "GameFramework/Controller.h"
#include "GameFramework/MovementComponent.h"
#include "GameFramework/Pawn.h"
#include "Rl/TensorFlowPropertyPath.h"
#include "TensorFlowCoreTypes.h"

namespace {

tfue::Failure AgentIsGone() {
  return {"it, or one of its sensors or actuators, was destroyed while it was in use."};
}

tfue::Field ToCoreField(const FTensorFlowField& Field) {
  const std::string Name = TensorFlow::ToUtf8(Field.Name);
  if (Field.Space == ETensorFlowSpace::Box) return tfue::Field::box(Name, {Field.Size}, Field.Low, Field.High);
  if (Field.Space == ETensorFlowSpace::Discrete) return tfue::Field::discrete(Name, Field.Size);
  if (Field.Space == ETensorFlowSpace::MultiBinary) return tfue::Field::multiBinary(Name, Field.Size);
  if (Field.Space == ETensorFlowSpace::EntityList) return tfue::Field::entityList(Name, Field.Capacity, Field.Size);
  const std::span<const int32> Choices = TensorFlow::ToSpan(Field.Choices);
  return tfue::Field::multiDiscrete(Name, {Choices.begin(), Choices.end()});
}

std::vector<tfue::Field> ToCoreFields(const TArray<FTensorFlowField>& Fields) {
  std::vector<tfue::Field> Result;
  for (const FTensorFlowField& Field : Fields) Result.push_back(ToCoreField(Field));
  return Result;
}

/// The engine keeps an actor's components in no fixed order.
template <typename T>
TArray<T*> ComponentsByName(const AActor& Actor) {
  TArray<T*> Components;
  Actor.GetComponents(Components);
  Components.Sort([](const T& First, const T& Second) { return First.GetName() < Second.GetName(); });
  return Components;
}

}  // namespace

FTensorFlowAgentHooks::FTensorFlowAgentHooks(UTensorFlowAgentComponent& InComponent,
                                             std::shared_ptr<tfue::AgentLedger> InLedger)
    : Component(&InComponent),
      Ledger(std::move(InLedger)),
      bStartsInPlay(InComponent.bInPlay),
      StartLocation(InComponent.GetOwner()->GetActorLocation()),
      StartRotation(InComponent.GetOwner()->GetActorRotation()) {
  // If one cannot be read yet, `describe` tries again and reports it.
  Reward = {InComponent.RewardProperty, Read(InComponent.RewardProperty).value_or(0)};
  Ending = {InComponent.EndingProperty, Read(InComponent.EndingProperty).value_or(0)};
}

AActor* FTensorFlowAgentHooks::GetActor() const {
  const UTensorFlowAgentComponent* Live = Component.Get();
  return Live ? Live->GetOwner() : nullptr;
}

tfue::Result<tfue::AgentDescription> FTensorFlowAgentHooks::describe() {
  if (!GetActor()) return tfue::Failure{"An agent was destroyed."};
  tfue::AgentDescription Description;
  Description.name = TensorFlow::ToUtf8(Component->AgentName.IsEmpty() ? GetActor()->GetName() : Component->AgentName);
  Description.policy = TensorFlow::ToUtf8(Component->PolicyName);
  Description.arena = TensorFlow::ToUtf8(Component->Arena);
  Description.team = TensorFlow::ToUtf8(Component->Team);
  Description.observations = ToCoreFields(Component->Observations);
  Description.actions = ToCoreFields(Component->Actions);
  Description.hasMask = Component->bUseActionMask;
  Description.maxSteps = static_cast<std::uint32_t>(FMath::Max(Component->MaxSteps, 0));
  Description.decidesOnDemand = Component->bDecideOnDemand;
  Description.capacity = static_cast<std::uint32_t>(FMath::Max(Component->MaxAgents, 0));
  for (const tfue::Status& Declared : {DeclareParts(Description), DeclareProperties(Description)}) {
    if (!Declared) return tfue::Failure{"Agent " + Description.name + ": " + Declared.failure().message};
  }
  Ledger->declare(ToCoreFields(Component->Observations), Description.actions);
  FollowRewardProperty();
  return Description;
}

tfue::Status FTensorFlowAgentHooks::DeclareParts(tfue::AgentDescription& Description) {
  Sensors.Reset();
  for (UTensorFlowSensor* Sensor : ComponentsByName<UTensorFlowSensor>(*GetActor())) {
    if (!Sensor->bObserved) continue;
    if (const tfue::Status Declared = Sensor->Declare(Description.observations); !Declared) return Declared;
    Sensors.Add(Sensor);
  }
  OwnActionSize = 0;
  for (const tfue::Field& Field : Description.actions) OwnActionSize += Field.size();
  Actuators.Reset();
  for (UTensorFlowInputActuator* Actuator : ComponentsByName<UTensorFlowInputActuator>(*GetActor())) {
    const tfue::Result<tfue::Field> Field = Actuator->Declare();
    if (!Field) return Field.failure();
    Description.actions.push_back(*Field);
    Actuators.Add({Actuator, Field->size()});
  }
  return tfue::Done{};
}

tfue::Status FTensorFlowAgentHooks::DeclareProperties(tfue::AgentDescription& Description) {
  Reward.Path = Component->RewardProperty;
  Ending.Path = Component->EndingProperty;
  bWatchesProperties = !Reward.Path.IsEmpty() || !Ending.Path.IsEmpty();
  for (const FString& Path : {Reward.Path, Ending.Path}) {
    if (Path.IsEmpty()) continue;
    if (const auto Values = TensorFlow::ReadNumbers(*GetActor(), Path, 1); !Values) return Values.failure();
  }
  ExposedPaths = Component->ExposedProperties;
  for (const FString& Path : ExposedPaths) {
    const auto Values = TensorFlow::ReadNumbers(*GetActor(), Path);
    if (!Values) return Values.failure();
    Description.properties.push_back({TensorFlow::ToUtf8(Path), Values->size()});
  }
  return tfue::Done{};
}

void FTensorFlowAgentHooks::beforeReset() {
  Ledger->takeDecisionRequest();
  if (UTensorFlowAgentComponent* Live = Component.Get()) Live->bInPlay = bStartsInPlay;
  for (const TWeakObjectPtr<UTensorFlowSensor>& Sensor : Sensors) {
    if (Sensor.IsValid()) Sensor->BeforeEpisode();
  }
}

void FTensorFlowAgentHooks::reset(std::int32_t Seed) {
  if (GetActor() && Component->bResetTransform) ResetTransform(*GetActor());
  if (!GetActor()) return;
  Component->bActionRunning = false;
  for (const FWatchedProperty& Watched : {Reward, Ending}) {
    if (Watched.Path.IsEmpty()) continue;
    const tfue::Status Written = TensorFlow::WriteNumbers(*GetActor(), Watched.Path, {&Watched.StartValue, 1});
    if (!Written) Ledger->fail(Written.failure());
  }
  Ledger->startEpisode();
  Component->ResetEpisode(Seed);
  bIsStarting = true;
}

void FTensorFlowAgentHooks::ResetTransform(AActor& Actor) const {
  if (UMovementComponent* Movement = Actor.FindComponentByClass<UMovementComponent>()) {
    Movement->StopMovementImmediately();
  }
  if (UPrimitiveComponent* Body = Cast<UPrimitiveComponent>(Actor.GetRootComponent());
      Body && Body->IsSimulatingPhysics()) {
    Body->SetAllPhysicsLinearVelocity(FVector::ZeroVector);
    Body->SetAllPhysicsAngularVelocityInRadians(FVector::ZeroVector);
  }
  if (const APawn* Pawn = Cast<APawn>(&Actor); Pawn && Pawn->GetController()) {
    Pawn->GetController()->SetControlRotation(StartRotation);
  }
  Actor.SetActorLocationAndRotation(StartLocation, StartRotation, false, nullptr, ETeleportType::TeleportPhysics);
}

bool FTensorFlowAgentHooks::isInPlay() {
  if (std::exchange(bIsStarting, false)) {
    // All agents have reset by now. What their teleports touched on the way earns nothing and ends nothing.
    FollowRewardProperty();
    Ledger->takeReward();
  }
  return Component.IsValid() && Component->bInPlay;
}

tfue::Status FTensorFlowAgentHooks::observe(tfue::ObservationWriter& Out) {
  if (UTensorFlowAgentComponent* Live = Component.Get()) Live->Observe();
  if (!Component.IsValid()) return AgentIsGone();
  if (const tfue::Status Written = Ledger->writeObservations(Out); !Written) return Written;
  for (const TWeakObjectPtr<UTensorFlowSensor>& Sensor : Sensors) {
    if (!Sensor.IsValid()) return AgentIsGone();
    if (const tfue::Status Sensed = Sensor->Sense(Out); !Sensed) return Sensed;
  }
  return tfue::Done{};
}

tfue::Status FTensorFlowAgentHooks::mask(std::span<std::uint8_t> Allowed) {
  Ledger->writeMask(Allowed);
  return tfue::Done{};
}

tfue::Status FTensorFlowAgentHooks::chooseAction(std::span<float> Action) {
  if (UTensorFlowAgentComponent* Live = Component.Get()) Live->ChooseAction();
  return Ledger->writeChosenAction(Action);
}

void FTensorFlowAgentHooks::readInput(std::span<float> Action) {
  Action = Action.subspan(OwnActionSize);
  for (const FActuatorSlot& Slot : Actuators) {
    if (Slot.Actuator.IsValid()) Slot.Actuator->ReadPlayer(Action.first(Slot.Size));
    Action = Action.subspan(Slot.Size);
  }
}

void FTensorFlowAgentHooks::act(std::span<const float> Action, bool bIsNew) {
  if (bIsNew) {
    Ledger->setAction(Action);
    for (const TWeakObjectPtr<UTensorFlowSensor>& Sensor : Sensors) {
      if (Sensor.IsValid()) Sensor->AfterDecision();
    }
  }
  UTensorFlowAgentComponent* Live = Component.Get();
  if (!Live || !Live->bInPlay) return release();
  if (bIsNew || (Live->bApplyActionEveryTick && !Live->bDecideOnDemand)) {
    Live->ApplyAction(TensorFlow::ToArray(Action.first(OwnActionSize)));
  }
  if (!Component.IsValid()) return;
  Action = Action.subspan(OwnActionSize);
  for (const FActuatorSlot& Slot : Actuators) {
    const tfue::Status Driven = Slot.Actuator.IsValid() ? Slot.Actuator->Drive(Action.first(Slot.Size)) : AgentIsGone();
    if (!Driven) Ledger->fail(Driven.failure());
    Action = Action.subspan(Slot.Size);
  }
}

tfue::RewardAndEnding FTensorFlowAgentHooks::computeReward() {
  if (UTensorFlowAgentComponent* Live = Component.Get()) Ledger->addReward(Live->CalculateReward());
  return TakeReward();
}

tfue::RewardAndEnding FTensorFlowAgentHooks::TakeReward() {
  if (bWatchesProperties) {
    FollowRewardProperty();
    if (Read(Ending.Path).value_or(0) != 0) Ledger->end(tfue::Ending::Terminated);
  }
  return Ledger->takeReward();
}

void FTensorFlowAgentHooks::FollowRewardProperty() {
  if (const std::optional<double> Total = Read(Reward.Path)) Ledger->followTotal(*Total);
}

bool FTensorFlowAgentHooks::isActionRunning() {
  UTensorFlowAgentComponent* Live = Component.Get();
  return Live && Live->bInPlay && Live->IsActionRunning();
}

void FTensorFlowAgentHooks::release() {
  for (const FActuatorSlot& Slot : Actuators) {
    if (Slot.Actuator.IsValid()) Slot.Actuator->ReleaseKeys();
  }
}

std::optional<double> FTensorFlowAgentHooks::Read(const FString& Path) {
  if (Path.IsEmpty() || !GetActor()) return std::nullopt;
  const auto Values = TensorFlow::ReadNumbers(*GetActor(), Path, 1);
  if (Values) return Values->front();
  Ledger->fail(Values.failure());
  return std::nullopt;
}

tfue::Status FTensorFlowAgentHooks::readProperty(std::size_t Index, std::span<double> Values) {
  if (!GetActor()) return AgentIsGone();
  const auto Found = TensorFlow::ReadNumbers(*GetActor(), ExposedPaths[static_cast<int32>(Index)], Values.size());
  if (!Found) return Found.failure();
  std::copy(Found->begin(), Found->end(), Values.begin());
  return tfue::Done{};
}

tfue::Status FTensorFlowAgentHooks::writeProperty(std::size_t Index, std::span<const double> Values) {
  if (!GetActor()) return AgentIsGone();
  const FString& Path = ExposedPaths[static_cast<int32>(Index)];
  const tfue::Status Written = TensorFlow::WriteNumbers(*GetActor(), Path, Values);
  if (Written) Component->OnPropertySet.Broadcast(Path);
  return Written;
}

tfue::Result<tfue::Tensor> FTensorFlowAgentHooks::render() {
  if (!GetActor()) return AgentIsGone();
  UTensorFlowCameraSensor* Chosen = nullptr;
  for (UTensorFlowCameraSensor* Camera : ComponentsByName<UTensorFlowCameraSensor>(*GetActor())) {
    if (!Chosen || (Chosen->bObserved && !Camera->bObserved)) Chosen = Camera;
  }
  if (!Chosen) return tfue::Failure{"it has no camera to render with. Add a camera sensor, with Observed off."};
  return Chosen->TakePicture();
}
