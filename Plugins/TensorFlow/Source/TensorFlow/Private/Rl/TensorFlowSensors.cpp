#include "Rl/TensorFlowSensors.h"

#include "CollisionQueryParams.h"
#include "Core/Rl/Senses.h"
#include "Engine/HitResult.h"
#include "Engine/World.h"
#include "GameFramework/Actor.h"
#include "Rl/TensorFlowPropertyPath.h"
#include "TensorFlowCoreTypes.h"

tfue::Status UTensorFlowPropertySensor::Declare(std::vector<tfue::Field>& Fields) {
  for (const FString& Path : Properties) {
    const auto Values = TensorFlow::ReadNumbers(*GetOwner(), Path);
    if (!Values) return Values.failure();
    Fields.push_back(tfue::Field::box(TensorFlow::ToUtf8(Path), {static_cast<std::int64_t>(Values->size())}));
  }
  return tfue::Done{};
}

tfue::Status UTensorFlowPropertySensor::Sense(tfue::ObservationWriter& Out) {
  for (const FString& Path : Properties) {
    const auto Values = TensorFlow::ReadNumbers(*GetOwner(), Path);
    if (!Values) return Values.failure();
    std::vector<float> Floats;
    for (const double Value : *Values) Floats.push_back(static_cast<float>(Value));
    Out.write(Floats);
  }
  return tfue::Done{};
}

void UTensorFlowTransformSensor::BeginPlay() {
  Super::BeginPlay();
  StartLocation = GetOwner()->GetActorLocation();
  StartRotation = GetOwner()->GetActorRotation();
}

tfue::Status UTensorFlowTransformSensor::Declare(std::vector<tfue::Field>& Fields) {
  bNeedsTarget = IsValid(Target);
  const auto Count = static_cast<std::int64_t>(Measure(*GetOwner(), StartLocation, StartRotation).size());
  Fields.push_back(tfue::Field::box(TensorFlow::ToUtf8(GetName()), {Count}));
  return tfue::Done{};
}

tfue::Status UTensorFlowTransformSensor::Sense(tfue::ObservationWriter& Out) {
  if (IsValid(Target)) {
    bNeedsTarget = true;
    Out.write(Measure(*Target.Get(), GetComponentLocation(), GetComponentRotation()));
  } else if (bNeedsTarget) {
    return tfue::Failure{"the target of its sensor " + TensorFlow::ToUtf8(GetName()) + " is gone."};
  } else {
    Out.write(Measure(*GetOwner(), StartLocation, StartRotation));
  }
  return tfue::Done{};
}

std::vector<float> UTensorFlowTransformSensor::Measure(const AActor& Actor, const FVector& Origin,
                                                       const FRotator& Frame) const {
  constexpr double MetresPerUnit = 0.01;
  std::vector<float> Values;
  const auto Append = [&Values](const FVector& Vector) {
    for (const double Value : {Vector.X, Vector.Y, Vector.Z}) Values.push_back(static_cast<float>(Value));
  };
  if (bLocation) Append(Frame.UnrotateVector(Actor.GetActorLocation() - Origin) * MetresPerUnit);
  if (bRotation) {
    Append(Frame.UnrotateVector(Actor.GetActorForwardVector()));
    Append(Frame.UnrotateVector(Actor.GetActorUpVector()));
  }
  if (bVelocity) Append(Frame.UnrotateVector(Actor.GetVelocity()) * MetresPerUnit);
  if (bScale) Append(Actor.GetActorScale3D());
  if (bVisibility) Values.push_back(Actor.IsHidden() ? 0.0f : 1.0f);
  return Values;
}

tfue::Status UTensorFlowRaySensor::Declare(std::vector<tfue::Field>& Fields) {
  const std::int64_t Count = std::int64_t{Rays} * (1 + DetectedTags.Num());
  Fields.push_back(tfue::Field::box(TensorFlow::ToUtf8(GetName()), {Count}, 0, 1));
  return tfue::Done{};
}

tfue::Status UTensorFlowRaySensor::Sense(tfue::ObservationWriter& Out) {
  const FCollisionQueryParams Query(SCENE_QUERY_STAT(TensorFlowRay), false, GetOwner());
  const FVector Start = GetComponentLocation();
  std::vector<float> Values;
  for (const double Angle : tfue::rayAngles(static_cast<std::size_t>(FMath::Max(Rays, 0)), Spread)) {
    const FVector Along =
        GetComponentRotation().RotateVector(FRotator(0, Angle, 0).RotateVector(FVector(Length, 0, 0)));
    FHitResult Hit;
    const bool bHit = GetWorld()->LineTraceSingleByChannel(Hit, Start, Start + Along, Channel, Query);
    Values.push_back(bHit ? tfue::shareOfRange(Hit.Distance, Length) : 1.0f);
    const AActor* Actor = bHit ? Hit.GetActor() : nullptr;
    for (const FName& Tag : DetectedTags) Values.push_back(Actor && Actor->ActorHasTag(Tag) ? 1.0f : 0.0f);
  }
  Out.write(Values);
  return tfue::Done{};
}
