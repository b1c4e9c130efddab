#pragma once

#include "CoreMinimal.h"
#include "GameFramework/Actor.h"
#include "Predictions/TensorFlowPredictions.h"
#include "TensorFlowTensor.h"
#include "TensorFlowVisionSample.generated.h"

class UTensorFlowVisionComponent;
class UTextRenderComponent;
class UTexture;
class UTextureRenderTarget2D;

/** Names what a picture or a camera shows, with no Python. Export the model first, as docs/guides/vision.md shows. */
UCLASS()
class TENSORFLOWEXAMPLES_API ATensorFlowVisionSample : public AActor {
  GENERATED_BODY()

 public:
  ATensorFlowVisionSample();

  UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Category = "Sample")
  TObjectPtr<UTensorFlowVisionComponent> Vision;

  UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Category = "Sample")
  TObjectPtr<UTextRenderComponent> Caption;

  /** Such as those in samples/vision/pictures. It is named once. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sample")
  TObjectPtr<UTexture> Picture;

  /** The target of a scene capture, in place of the picture. It is named for as long as the game runs. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sample")
  TObjectPtr<UTextureRenderTarget2D> Camera;

  /** Relative to the project. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sample")
  FString LabelsFile = TEXT("samples/vision/Content/Models/resnet18.labels");

 protected:
  void BeginPlay() override;

 private:
  UFUNCTION()
  void ShowLabel(const TArray<FTensorFlowTensor>& Outputs, const TArray<FString>& OutputNames,
                 const FTensorFlowImagePlacement& Placement);

  UFUNCTION()
  void Show(const FString& Message);

  TArray<FString> Labels;
};
