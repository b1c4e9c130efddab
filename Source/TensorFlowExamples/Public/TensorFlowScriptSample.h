#pragma once

#include "CoreMinimal.h"
#include "GameFramework/Actor.h"
#include "TensorFlowScriptSample.generated.h"

class UTensorFlowComponent;
class UTextRenderComponent;

/** An actor with a script, and a caption in the level that shows its installs, its training and its errors. */
UCLASS(Abstract)
class TENSORFLOWEXAMPLES_API ATensorFlowScriptSample : public AActor {
  GENERATED_BODY()

 public:
  ATensorFlowScriptSample();

  UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Category = "Sample")
  TObjectPtr<UTensorFlowComponent> Script;

  UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Category = "Sample")
  TObjectPtr<UTextRenderComponent> Caption;

 protected:
  void BeginPlay() override;

  UFUNCTION()
  void Show(const FString& Message);

  UFUNCTION()
  void ShowProgress(float Progress, const FString& Details);
};
