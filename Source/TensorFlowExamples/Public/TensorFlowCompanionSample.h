#pragma once

#include "CoreMinimal.h"
#include "TensorFlowListeningSample.h"
#include "TensorFlowResult.h"
#include "TensorFlowCompanionSample.generated.h"

class UTensorFlowSpeakerComponent;

DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FTensorFlowSampleActionEvent, const FString&, Action);

/** Talk to it, and companion.py answers aloud. docs/guides/companion.md says how to add that script to a project. */
UCLASS()
class TENSORFLOWEXAMPLES_API ATensorFlowCompanionSample : public ATensorFlowListeningSample {
  GENERATED_BODY()

 public:
  ATensorFlowCompanionSample();

  UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Category = "Sample")
  TObjectPtr<UTensorFlowSpeakerComponent> Speaker;

  /** What the model has picked: follow, wait, attack or none. */
  UPROPERTY(BlueprintAssignable, Category = "Sample")
  FTensorFlowSampleActionEvent OnAction;

 protected:
  void BeginPlay() override;

 private:
  UFUNCTION()
  void ShowPart(const FTensorFlowResult& Result);

  FString Subtitle;
};
