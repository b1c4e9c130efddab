#pragma once

#include "CoreMinimal.h"
#include "TensorFlowScriptSample.h"
#include "TensorFlowMnistSample.generated.h"

class UTexture2D;

/** Drop it into a level and play: mnist_cnn.py trains, or loads its saved model, and names the digit in a picture. */
UCLASS()
class TENSORFLOWEXAMPLES_API ATensorFlowMnistSample : public ATensorFlowScriptSample {
  GENERATED_BODY()

 public:
  ATensorFlowMnistSample();

  /** Any picture of one digit, such as those in samples/digits. Without one, the actor draws a 7. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sample")
  TObjectPtr<UTexture2D> Picture;

  UFUNCTION(BlueprintCallable, Category = "Sample")
  void Classify();

 protected:
  void BeginPlay() override;

 private:
  UFUNCTION()
  void ClassifyAfterTraining(const FString& SummaryJson);

  UFUNCTION()
  void ShowPrediction(const FString& Results);
};
