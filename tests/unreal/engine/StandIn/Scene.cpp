// Subsystems, and what sensors see of a world.

#include <bit>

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
  const int32 Width = TextureTarget->SizeX, Height = TextureTarget->SizeY;
  const uint32 Blue = static_cast<uint8>(GetComponentLocation().X);
  const bool bIsDepth = CaptureSource == SCS_SceneDepth;
  for (int32 Row = 0; Row < Height; ++Row) {
    for (int32 Column = 0; Column < Width; ++Column, Pixel += 4) {
      const uint32 Bits = bIsDepth ? std::bit_cast<uint32>(100.0f * static_cast<float>(Column))
                                   : Blue | (Row & 0xFF) << 8 | (Column & 0xFF) << 16;
      FMemory::Memcpy(Pixel, &Bits, 4);
    }
  }
}
