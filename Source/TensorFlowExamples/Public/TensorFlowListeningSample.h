#pragma once

#include "CoreMinimal.h"
#include "TensorFlowScriptSample.h"
#include "TensorFlowListeningSample.generated.h"

class UTFAudioCaptureComponent;

/** An actor whose script hears the microphone, from the moment that it is set up. */
UCLASS(Abstract)
class TENSORFLOWEXAMPLES_API ATensorFlowListeningSample : public ATensorFlowScriptSample {
  GENERATED_BODY()

 public:
  ATensorFlowListeningSample();

  UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Category = "Sample")
  TObjectPtr<UTFAudioCaptureComponent> Microphone;

 protected:
  void BeginPlay() override;

 private:
  UFUNCTION()
  void Listen();

  UFUNCTION()
  void ShowMicrophoneError(const FString& Message);
};
