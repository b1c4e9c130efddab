#pragma once

#include "CoreMinimal.h"
#include "TensorFlowScriptSample.h"
#include "TensorFlowAddSample.generated.h"

/** Drop it into a level and play: add_example.py adds A and B. */
UCLASS()
class TENSORFLOWEXAMPLES_API ATensorFlowAddSample : public ATensorFlowScriptSample {
  GENERATED_BODY()

 public:
  ATensorFlowAddSample();

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sample")
  double A = 5;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Sample")
  double B = 2;

 protected:
  void BeginPlay() override;

 private:
  UFUNCTION()
  void ShowSum(const FString& Results);
};
