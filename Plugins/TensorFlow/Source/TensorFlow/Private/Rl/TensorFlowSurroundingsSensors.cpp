#include "Rl/TensorFlowSurroundingsSensors.h"

#include <algorithm>
#include <cmath>

#include "Engine/World.h"
#include "EngineUtils.h"
#include "GameFramework/Actor.h"
#include "TensorFlowCoreTypes.h"

namespace {

constexpr float CentimetresInMetre = 100;

std::size_t CountOrNone(int32 Count) {
  return static_cast<std::size_t>(FMath::Max(Count, 0));
}

}  // namespace

tfue::Status UTensorFlowSurroundingsSensor::RequireTags() const {
  if (DetectedTags.Num() > 0) return tfue::Done{};
  return tfue::Failure{"its sensor " + TensorFlow::ToUtf8(GetName()) + " needs at least one of Detected Tags."};
}

std::vector<tfue::Neighbour> UTensorFlowSurroundingsSensor::FindNeighbours(float Radius, bool bAtAnyHeight) const {
  const auto AsSeen = [this](const FVector& Vector) {
    const FVector Turned = GetComponentRotation().UnrotateVector(Vector) * (1.0 / CentimetresInMetre);
    return std::array{static_cast<float>(Turned.X), static_cast<float>(Turned.Y), static_cast<float>(Turned.Z)};
  };
  std::vector<tfue::Neighbour> Neighbours;
  for (TActorIterator<AActor> Each(GetWorld()); Each; ++Each) {
    const AActor* Actor = *Each;
    const auto IsTagged = [Actor](const FName& Tag) { return Actor->ActorHasTag(Tag); };
    const std::span<const FName> Tags = TensorFlow::ToSpan(DetectedTags);
    if (Actor == GetOwner() || Actor->IsHidden() || std::none_of(Tags.begin(), Tags.end(), IsTagged)) continue;
    const FVector Way = Actor->GetActorLocation() - GetComponentLocation();
    const FVector Turned = GetComponentRotation().UnrotateVector(Way);
    if (std::hypot(Turned.X, Turned.Y, bAtAnyHeight ? 0.0 : Turned.Z) > Radius) continue;
    Neighbours.push_back({AsSeen(Way), AsSeen(Actor->GetVelocity()), {}});
    for (const FName& Tag : Tags) Neighbours.back().tags.push_back(IsTagged(Tag) ? 1.0f : 0.0f);
  }
  return Neighbours;
}

tfue::Status UTensorFlowNearbySensor::Declare(std::vector<tfue::Field>& Fields) {
  Fields.push_back(tfue::Field::entityList(TensorFlow::ToUtf8(GetName()), Capacity, 6 + DetectedTags.Num()));
  return RequireTags();
}

tfue::Status UTensorFlowNearbySensor::Sense(tfue::ObservationWriter& Out) {
  Out.write(tfue::nearestEntities(FindNeighbours(Range, false), CountOrNone(Capacity)));
  return tfue::Done{};
}

tfue::Status UTensorFlowGridSensor::Declare(std::vector<tfue::Field>& Fields) {
  Fields.push_back(tfue::Field::box(TensorFlow::ToUtf8(GetName()), {Rows, Columns, DetectedTags.Num()}, 0, 1));
  return RequireTags();
}

tfue::Status UTensorFlowGridSensor::Sense(tfue::ObservationWriter& Out) {
  const float ToCorner = CellSize * std::hypot(static_cast<float>(Rows), static_cast<float>(Columns)) / 2;
  const tfue::GridShape Shape{CountOrNone(Rows), CountOrNone(Columns), CellSize / CentimetresInMetre};
  Out.write(tfue::occupancyGrid(FindNeighbours(ToCorner, true), Shape, CountOrNone(DetectedTags.Num())));
  return tfue::Done{};
}
