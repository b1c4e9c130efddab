#include "Rl/TensorFlowInputActuator.h"

#include "Engine/LocalPlayer.h"
#include "EnhancedInputSubsystems.h"
#include "EnhancedPlayerInput.h"
#include "GameFramework/InputSettings.h"
#include "GameFramework/Pawn.h"
#include "GameFramework/PlayerController.h"
#include "GameFramework/PlayerInput.h"
#include "GenericPlatform/GenericPlatformInputDeviceMapper.h"
#include "InputAction.h"
#include "Misc/App.h"
#include "Misc/EngineVersionComparison.h"
#include "TensorFlowCoreTypes.h"

#if !UE_VERSION_OLDER_THAN(5, 6, 0)
#include "InputKeyEventArgs.h"
#endif

namespace {

int32 DimensionsOf(const UInputAction& Action) {
  return Action.ValueType == EInputActionValueType::Axis3D   ? 3
         : Action.ValueType == EInputActionValueType::Axis2D ? 2
                                                             : 1;
}

bool IsAxisAction(const UInputAction& Action) {
  return Action.ValueType != EInputActionValueType::Boolean;
}

tfue::Failure NeedsPlayer() {
  return {"its input actuator needs a pawn that a local player possesses. Set the pawn's Auto Possess Player."};
}

/// An amount of 0 lets go.
void SendKey(APlayerController& Player, const FKey& Key, double Amount) {
  // With Filter Input by Platform User on, the controller drops input that is not from one of its player's devices.
  const FInputDeviceId Device =
      IPlatformInputDeviceMapper::Get().GetPrimaryInputDeviceForUser(Player.GetPlatformUserId());
  const EInputEvent Event = Key.IsAnalog() ? IE_Axis : Amount != 0 ? IE_Pressed : IE_Released;
#if UE_VERSION_OLDER_THAN(5, 6, 0)
  const float DeltaTime = static_cast<float>(FApp::GetDeltaTime());
  Player.InputKey(Event == IE_Axis ? FInputKeyParams(Key, Amount, DeltaTime, 1, Key.IsGamepadKey(), Device)
                                   : FInputKeyParams(Key, Event, Amount, Key.IsGamepadKey(), Device));
#else
  const int32 Samples = Event == IE_Axis ? 1 : -1;  // -1 leaves it to the engine.
  Player.InputKey(FInputKeyEventArgs::CreateSimulated(Key, Event, static_cast<float>(Amount), Samples, Device));
#endif
}

}  // namespace

tfue::Result<tfue::Field> UTensorFlowInputActuator::Declare() {
  if (!FindPlayer()) return NeedsPlayer();
  std::vector<std::string> Inputs;
  std::vector<std::int32_t> Choices;
  const auto Add = [&](const FString& Name, bool bIsAxis) {
    Inputs.push_back(TensorFlow::ToUtf8(Name));
    Choices.push_back(bIsAxis ? 3 : 2);
  };
  DrivenActions = InputActions;
  for (const UInputAction* Action : DrivenActions) {
    if (!Action) return tfue::Failure{"one of its actuator's input actions is None."};
    const TCHAR* const Suffixes[] = {DimensionsOf(*Action) > 1 ? TEXT(".X") : TEXT(""), TEXT(".Y"), TEXT(".Z")};
    for (int32 Axis = 0; Axis < DimensionsOf(*Action); ++Axis)
      Add(Action->GetName() + Suffixes[Axis], IsAxisAction(*Action));
  }
  DrivenMappings.clear();
  for (const FName& Name : Mappings) {
    const FDrivenMapping& Mapping = DrivenMappings.emplace_back(FindMapping(Name));
    if (Mapping.Keys.IsEmpty()) {
      return tfue::Failure{"the project has no axis or action mapping named '" + TensorFlow::ToUtf8(Name.ToString()) +
                           "'."};
    }
    Add(Name.ToString(), Mapping.bIsAxis);
  }
  const std::string Name = TensorFlow::ToUtf8(GetName());
  tfue::Field Field = bContinuous ? tfue::Field::box(Name, {static_cast<std::int64_t>(Inputs.size())}, -1, 1)
                                  : tfue::Field::multiDiscrete(Name, Choices);
  Field.inputs = std::move(Inputs);
  return Field;
}

tfue::Status UTensorFlowInputActuator::Drive(std::span<const float> Values) {
  APlayerController* Player = FindPlayer();
  if (!Player) return NeedsPlayer();
  auto Value = Values.begin();
  for (const UInputAction* Action : DrivenActions) {
    auto* Input = ULocalPlayer::GetSubsystem<UEnhancedInputLocalPlayerSubsystem>(Player->GetLocalPlayer());
    if (!Input || !Action) return tfue::Failure{"its player has no Enhanced Input."};
    double Axes[3] = {0, 0, 0};
    for (int32 Axis = 0; Axis < DimensionsOf(*Action); ++Axis) Axes[Axis] = InputOf(*Value++, IsAxisAction(*Action));
    // An injection lasts one tick, so none is a release.
    const FVector Vector(Axes[0], Axes[1], Axes[2]);
    if (!Vector.IsZero()) Input->InjectInputVectorForAction(Action, Vector, {}, {});
  }
  for (FDrivenMapping& Mapping : DrivenMappings) Hold(*Player, Mapping, InputOf(*Value++, Mapping.bIsAxis));
  return tfue::Done{};
}

void UTensorFlowInputActuator::ReadPlayer(std::span<float> Values) const {
  const APlayerController* Player = FindPlayer();
  if (!Player) return;
  auto Value = Values.begin();
  const auto Add = [&](double Amount, bool bIsAxis) {
    *Value = tfue::withPlayerInput(*Value, static_cast<float>(Amount), bIsAxis, bContinuous);
    ++Value;
  };
  for (const UInputAction* Action : DrivenActions) {
    const auto* Input = ULocalPlayer::GetSubsystem<UEnhancedInputLocalPlayerSubsystem>(Player->GetLocalPlayer());
    if (!Input || !Input->GetPlayerInput() || !Action) return;
    const FVector Vector = Input->GetPlayerInput()->GetActionValue(Action).Get<FVector>();
    const double Axes[3] = {Vector.X, Vector.Y, Vector.Z};
    for (int32 Axis = 0; Axis < DimensionsOf(*Action); ++Axis) Add(Axes[Axis], IsAxisAction(*Action));
  }
  for (const FDrivenMapping& Mapping : DrivenMappings) {
    double Sum = 0;
    for (int32 Key = 0; Key < Mapping.Keys.Num(); ++Key) {
      Sum += Player->GetInputAnalogKeyState(Mapping.Keys[Key]) * Mapping.Scales[static_cast<std::size_t>(Key)].scale;
    }
    Add(Sum, Mapping.bIsAxis);
  }
}

void UTensorFlowInputActuator::ReleaseKeys() {
  APlayerController* Player = FindPlayer();
  if (!Player) return;
  for (FDrivenMapping& Mapping : DrivenMappings) Hold(*Player, Mapping, 0);
}

UTensorFlowInputActuator::FDrivenMapping UTensorFlowInputActuator::FindMapping(FName Name) {
  FDrivenMapping Mapping;
  const auto Add = [&Mapping](const FKey& Key, float Scale) {
    Mapping.Keys.Add(Key);
    Mapping.Scales.push_back({Scale, Key.IsAnalog()});
  };
  for (const FInputAxisKeyMapping& Each : UInputSettings::GetInputSettings()->GetAxisMappings()) {
    if (Each.AxisName == Name) Add(Each.Key, Each.Scale);
  }
  Mapping.bIsAxis = !Mapping.Keys.IsEmpty();
  TArray<FInputActionKeyMapping> Buttons;
  if (!Mapping.bIsAxis) UInputSettings::GetInputSettings()->GetActionMappingByName(Name, Buttons);
  for (const FInputActionKeyMapping& Each : Buttons) Add(Each.Key, 1);
  return Mapping;
}

APlayerController* UTensorFlowInputActuator::FindPlayer() const {
  const APawn* Pawn = Cast<APawn>(GetOwner());
  APlayerController* Player = Pawn ? Cast<APlayerController>(Pawn->GetController()) : nullptr;
  return Player && Player->GetLocalPlayer() ? Player : nullptr;
}

float UTensorFlowInputActuator::InputOf(float Value, bool bIsAxis) const {
  if (!bIsAxis) return Value > 0 ? 1.0f : 0.0f;
  return bContinuous ? Value : tfue::inputOfChoice(Value);
}

void UTensorFlowInputActuator::Hold(APlayerController& Player, FDrivenMapping& Mapping, float Value) {
  const std::optional<tfue::KeyPress> Wanted = tfue::keyPressFor(Value, Mapping.Scales);
  const auto KeyOf = [&Mapping](const tfue::KeyPress& Press) { return Mapping.Keys[static_cast<int32>(Press.key)]; };
  if (Mapping.Held && Mapping.Held != Wanted) SendKey(Player, KeyOf(*Mapping.Held), 0);
  // A digital key stays down; an analog one needs a sample in each tick.
  if (Wanted && (Mapping.Held != Wanted || KeyOf(*Wanted).IsAnalog())) SendKey(Player, KeyOf(*Wanted), Wanted->amount);
  Mapping.Held = Wanted;
}
