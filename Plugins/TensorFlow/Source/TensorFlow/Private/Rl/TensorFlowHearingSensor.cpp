#include "Rl/TensorFlowHearingSensor.h"

#include <numbers>

#include "Engine/World.h"
#include "GameFramework/Actor.h"
#include "Rl/TensorFlowAgentSubsystem.h"
#include "TensorFlowCoreTypes.h"

tfue::Ear UTensorFlowHearingSensor::GetEar() const {
  return {static_cast<std::size_t>(FMath::Max(Directions, 0)), static_cast<std::size_t>(FMath::Max(Bands, 0)),
          LowestFrequency, HighestFrequency};
}

tfue::Status UTensorFlowHearingSensor::Declare(std::vector<tfue::Field>& Fields) {
  Fields.push_back(tfue::Field::box(TensorFlow::ToUtf8(GetName()), {Directions, Bands}, 0, tfue::kUnbounded));
  BeforeEpisode();
  return GetEar().validate();
}

void UTensorFlowHearingSensor::BeforeEpisode() {
  const tfue::SoundLog& Sounds = GetWorld()->GetSubsystem<UTensorFlowAgentSubsystem>()->GetSounds();
  Decided = Observed = Sounds.cursorAt(GetWorld()->GetTimeSeconds());
}

tfue::Status UTensorFlowHearingSensor::Sense(tfue::ObservationWriter& Out) {
  if (const tfue::Status Valid = GetEar().validate(); !Valid) return Valid;
  const FVector Metres = GetComponentLocation() * 0.01;
  const tfue::Listener Listener{{Metres.X, Metres.Y, Metres.Z},
                                GetComponentRotation().Yaw * std::numbers::pi / 180,
                                bHearsOwnSounds ? nullptr : GetOwner()};
  const tfue::SoundLog& Sounds = GetWorld()->GetSubsystem<UTensorFlowAgentSubsystem>()->GetSounds();
  Observed = Decided;
  Out.write(Sounds.listen(GetEar(), Listener, Observed, GetWorld()->GetTimeSeconds()));
  return tfue::Done{};
}
