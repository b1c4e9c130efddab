#pragma once

#include <memory>
#include <vector>

#include "CoreMinimal.h"
#include "GameFramework/Actor.h"
#include "Policy/TensorFlowPolicySettings.h"
#include "TensorFlowSampleWorld.generated.h"

class UMaterialInterface;
class UStaticMesh;
class UStaticMeshComponent;

namespace tfue::samples {
class SampleArena;
}

/** In the order of kSampleWorlds. */
UENUM(BlueprintType)
enum class ETensorFlowSample : uint8 { CartPole, Pendulum, Collector, Tag, Hallway, Soccer, Vault, Chimes, TicTacToe };

/** Drop one into a level: it runs the rules that `tfue world` runs, and lays its arenas out flat, in a grid. */
UCLASS()
class TENSORFLOWEXAMPLES_API ATensorFlowSampleWorld : public AActor {
  GENERATED_BODY()

 public:
  ATensorFlowSampleWorld();

  UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Sample")
  ETensorFlowSample Sample = ETensorFlowSample::CartPole;

  /** A trainer that launches the game can ask for another number. */
  UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Sample", meta = (ClampMin = "1"))
  int32 ArenaCount = 1;

  UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Sample")
  ETensorFlowControl Control = ETensorFlowControl::Trainer;

  UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Sample")
  FTensorFlowPolicySettings Policy;

  UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Sample")
  bool bRecord = false;

  void Tick(float DeltaSeconds) override;

 protected:
  void BeginPlay() override;

 private:
  void AddMeshes(const tfue::samples::SampleArena& Arena);
  void PlaceMeshes();

  UPROPERTY()
  TObjectPtr<UStaticMesh> Cube;

  UPROPERTY()
  TObjectPtr<UStaticMesh> Sphere;

  UPROPERTY()
  TObjectPtr<UMaterialInterface> Paint;

  /** One for each sprite of each arena, in order. */
  UPROPERTY(Transient)
  TArray<TObjectPtr<UStaticMeshComponent>> Meshes;

  std::vector<std::shared_ptr<tfue::samples::SampleArena>> Arenas;
};
