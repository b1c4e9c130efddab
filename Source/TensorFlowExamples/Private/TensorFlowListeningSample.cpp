#include "TensorFlowListeningSample.h"

#include "TFAudioCaptureComponent.h"
#include "TensorFlowComponent.h"

ATensorFlowListeningSample::ATensorFlowListeningSample() {
  Script->ShouldTrainOnBeginPlay = false;
  Script->VerbosePythonLog = false;
  Microphone = CreateDefaultSubobject<UTFAudioCaptureComponent>(TEXT("Microphone"));
  Microphone->bSendToScript = true;
}

void ATensorFlowListeningSample::BeginPlay() {
  Script->OnSetupComplete.AddUniqueDynamic(this, &ATensorFlowListeningSample::Listen);
  Microphone->OnError.AddUniqueDynamic(this, &ATensorFlowListeningSample::ShowMicrophoneError);
  Super::BeginPlay();
}

void ATensorFlowListeningSample::Listen() {
  Show(TEXT("Say something"));
  Microphone->StartCapture();
}

void ATensorFlowListeningSample::ShowMicrophoneError(const FString& Message) {
  Show(Message);
}
