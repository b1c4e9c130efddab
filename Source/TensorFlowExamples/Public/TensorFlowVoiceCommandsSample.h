#pragma once

#include "CoreMinimal.h"
#include "TensorFlowScriptSample.h"
#include "TensorFlowVoiceCommandsSample.generated.h"

class UTFAudioCaptureComponent;

DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FTensorFlowSampleCommandEvent, const FString&, Command);

/** Listens for the commands of voice_commands.py. docs/voice-commands.md says how to add that script to a project. */
UCLASS()
class TENSORFLOWEXAMPLES_API ATensorFlowVoiceCommandsSample : public ATensorFlowScriptSample {
  GENERATED_BODY()

 public:
  ATensorFlowVoiceCommandsSample();

  UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Category = "Sample")
  TObjectPtr<UTFAudioCaptureComponent> Microphone;

  UPROPERTY(BlueprintAssignable, Category = "Sample")
  FTensorFlowSampleCommandEvent OnCommand;

 protected:
  void BeginPlay() override;

 private:
  UFUNCTION()
  void Listen();

  UFUNCTION()
  void Obey(const FString& Results);
};
