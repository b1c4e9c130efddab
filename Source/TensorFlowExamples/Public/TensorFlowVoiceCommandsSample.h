#pragma once

#include "CoreMinimal.h"
#include "TensorFlowListeningSample.h"
#include "TensorFlowVoiceCommandsSample.generated.h"

DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FTensorFlowSampleCommandEvent, const FString&, Command);

/** Listens for the commands of voice_commands.py. docs/guides/voice-commands.md says how to add that script. */
UCLASS()
class TENSORFLOWEXAMPLES_API ATensorFlowVoiceCommandsSample : public ATensorFlowListeningSample {
  GENERATED_BODY()

 public:
  ATensorFlowVoiceCommandsSample();

  UPROPERTY(BlueprintAssignable, Category = "Sample")
  FTensorFlowSampleCommandEvent OnCommand;

 protected:
  void BeginPlay() override;

 private:
  UFUNCTION()
  void Obey(const FString& Results);
};
