// Subsystems, and what sensors see of a world.

#include "CollisionQueryParams.h"
#include "Components/SceneCaptureComponent2D.h"
#include "Engine/HitResult.h"
#include "Engine/TextureRenderTarget2D.h"
#include "Engine/World.h"
#include "Subsystems/WorldSubsystem.h"

UWorldSubsystem* UWorld::StandInStart(UWorldSubsystem* Subsystem) {
  check(Subsystem->DoesSupportWorldType(EWorldType::Game));
  Subsystem->AddToRoot();
  StandInSubsystems.Add(Subsystem);
  FSubsystemCollectionBase Collection;
  Subsystem->Initialize(Collection);
  return Subsystem;
}

FVector USceneComponent::GetComponentLocation() const {
  return GetOwner()->GetActorLocation();
}

FRotator USceneComponent::GetComponentRotation() const {
  return GetOwner()->GetActorRotation();
}

bool UWorld::LineTraceSingleByChannel(FHitResult& Hit, const FVector& Start, const FVector& End, ECollisionChannel,
                                      const FCollisionQueryParams& Query) const {
  const auto Dot = [](const FVector& A, const FVector& B) { return A.X * B.X + A.Y * B.Y + A.Z * B.Z; };
  double Nearest = std::sqrt(Dot(End - Start, End - Start));
  const FVector Direction = (End - Start) * (1 / Nearest);
  for (AActor* Actor : StandInActors) {
    const FVector Offset = Actor->GetActorLocation() - Start;
    const double Ahead = Dot(Offset, Direction);
    const double Overlap = Actor->StandInRadius * Actor->StandInRadius - Dot(Offset, Offset) + Ahead * Ahead;
    if (Actor == Query.StandInIgnored || Ahead < 0 || Overlap <= 1e-6 || Ahead - std::sqrt(Overlap) > Nearest) continue;
    Nearest = Ahead - std::sqrt(Overlap);
    Hit = {static_cast<float>(Nearest), Actor};
  }
  return Hit.GetActor() != nullptr;
}

void USceneCaptureComponent2D::CaptureScene() {
  uint8* Pixel = TextureTarget->StandInResource.StandInTexture.StandInBytes.GetData();
  for (int32 Row = 0; Row < TextureTarget->SizeY; ++Row) {
    for (int32 Column = 0; Column < TextureTarget->SizeX; ++Column, Pixel += 4) {
      const FColor Colour(static_cast<uint8>(Column), static_cast<uint8>(Row),
                          static_cast<uint8>(GetComponentLocation().X), 0);
      const float Depth = 100.0f * static_cast<float>(Column);
      FMemory::Memcpy(Pixel, CaptureSource == SCS_SceneDepth ? static_cast<const void*>(&Depth) : &Colour, 4);
    }
  }
}
