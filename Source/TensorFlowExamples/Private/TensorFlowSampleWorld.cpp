#include "TensorFlowSampleWorld.h"

#include <cmath>
#include <numbers>

#include "Components/StaticMeshComponent.h"
#include "Engine/StaticMesh.h"
#include "Engine/World.h"
#include "Materials/MaterialInstanceDynamic.h"
#include "Materials/MaterialInterface.h"
#include "Rl/TensorFlowAgentComponent.h"
#include "Rl/TensorFlowAgentSubsystem.h"
#include "UObject/ConstructorHelpers.h"
#include "worlds/SampleWorlds.h"

ATensorFlowSampleWorld::ATensorFlowSampleWorld() {
  PrimaryActorTick.bCanEverTick = true;
  RootComponent = CreateDefaultSubobject<USceneComponent>(TEXT("Root"));
  // Static, because a level may construct its actors on the loading thread. Each shape is a metre across.
  static ConstructorHelpers::FObjectFinder<UStaticMesh> CubeAsset(TEXT("/Engine/BasicShapes/Cube.Cube"));
  static ConstructorHelpers::FObjectFinder<UStaticMesh> SphereAsset(TEXT("/Engine/BasicShapes/Sphere.Sphere"));
  static ConstructorHelpers::FObjectFinder<UMaterialInterface> PaintAsset(
      TEXT("/Engine/BasicShapes/BasicShapeMaterial.BasicShapeMaterial"));
  Cube = CubeAsset.Object;
  Sphere = SphereAsset.Object;
  Paint = PaintAsset.Object;
}

void ATensorFlowSampleWorld::BeginPlay() {
  Super::BeginPlay();
  UTensorFlowAgentSubsystem* Subsystem = GetWorld()->GetSubsystem<UTensorFlowAgentSubsystem>();
  if (!Subsystem) return;
  const tfue::samples::SampleWorld& Rules = tfue::samples::kSampleWorlds[static_cast<int32>(Sample)];
  Subsystem->SetTiming(static_cast<int32>(Rules.ticksPerStep), Rules.delta);
  const int32 Count = Subsystem->GetWantedArenas() > 0 ? Subsystem->GetWantedArenas() : ArenaCount;
  for (int32 Index = 0; Index < Count; ++Index) {
    const std::shared_ptr<tfue::samples::SampleArena> Arena = Arenas.emplace_back(Rules.makeArena());
    for (tfue::samples::SampleAgent* Agent : Arena->agents()) {
      Agent->arenaName = std::string(FTCHARToUTF8(*GetName()).Get()) + "." + std::to_string(Index);
      Agent->reset(Index);
      UTensorFlowAgentComponent* Component = NewObject<UTensorFlowAgentComponent>(this);
      Component->SetHooks({Arena, Agent});
      Component->Control = Control;
      Component->Policy = Policy;
      Component->bRecord = bRecord;
      Component->RegisterComponent();
    }
    AddMeshes(*Arena);
  }
  PlaceMeshes();
}

void ATensorFlowSampleWorld::Tick(float DeltaSeconds) {
  Super::Tick(DeltaSeconds);
  for (const std::shared_ptr<tfue::samples::SampleArena>& Arena : Arenas) Arena->tick(DeltaSeconds);
  PlaceMeshes();
}

void ATensorFlowSampleWorld::AddMeshes(const tfue::samples::SampleArena& Arena) {
  for (const tfue::samples::Sprite& Sprite : Arena.sprites()) {
    UStaticMeshComponent* Mesh = NewObject<UStaticMeshComponent>(this);
    Mesh->SetStaticMesh(Sprite.isDisc ? Sphere : Cube);
    Mesh->SetCollisionEnabled(ECollisionEnabled::NoCollision);
    Mesh->SetupAttachment(GetRootComponent());
    Mesh->RegisterComponent();
    if (UMaterialInstanceDynamic* Material = Mesh->CreateDynamicMaterialInstance(0, Paint)) {
      const FColor Colour(Sprite.colour[0], Sprite.colour[1], Sprite.colour[2]);
      Material->SetVectorParameterValue(TEXT("Color"), FLinearColor(Colour));
    }
    Meshes.Add(Mesh);
  }
}

// Seen from above, a sprite's up is the engine's X and its right the engine's Y.
void ATensorFlowSampleWorld::PlaceMeshes() {
  const auto Columns = static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(Arenas.size()))));
  int32 Next = 0;
  for (std::size_t Index = 0; Index < Arenas.size(); ++Index) {
    const tfue::samples::Point Cell{static_cast<double>(Index % Columns), static_cast<double>(Index / Columns)};
    double Layer = 0;
    for (const tfue::samples::Sprite& Sprite : Arenas[Index]->sprites()) {
      const tfue::samples::Point Centre = (Sprite.centre + Cell * Arenas[Index]->overview().metresAcross) * 100;
      UStaticMeshComponent* Mesh = Meshes[Next++];
      Mesh->SetRelativeLocation(FVector(Centre.y, Centre.x, 20 + Layer++));
      Mesh->SetRelativeRotation(FRotator(0, -Sprite.angle * 180 / std::numbers::pi, 0));
      const double HalfHeight = Sprite.isDisc ? Sprite.halfSize.x : 0.02;
      Mesh->SetRelativeScale3D(FVector(Sprite.halfSize.y, Sprite.halfSize.x, HalfHeight) * 2);
    }
  }
}
