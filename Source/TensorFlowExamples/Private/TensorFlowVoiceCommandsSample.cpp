#include "TensorFlowVoiceCommandsSample.h"

#include "TFAudioCaptureComponent.h"
#include "TensorFlowComponent.h"
#include "TensorFlowJsonLibrary.h"

ATensorFlowVoiceCommandsSample::ATensorFlowVoiceCommandsSample() {
  Script->TensorFlowModule = TEXT("voice_commands");
  Script->ShouldTrainOnBeginPlay = false;
  Script->VerbosePythonLog = false;
  Microphone = CreateDefaultSubobject<UTFAudioCaptureComponent>(TEXT("Microphone"));
  Microphone->bSendToScript = true;
}

void ATensorFlowVoiceCommandsSample::BeginPlay() {
  Script->OnSetupComplete.AddUniqueDynamic(this, &ATensorFlowVoiceCommandsSample::Listen);
  Script->OnInputResults.AddUniqueDynamic(this, &ATensorFlowVoiceCommandsSample::Obey);
  Microphone->OnError.AddUniqueDynamic(this, &ATensorFlowVoiceCommandsSample::Show);
  Super::BeginPlay();
}

void ATensorFlowVoiceCommandsSample::Listen() {
  Show(TEXT("Say a command"));
  Microphone->StartCapture();
}

void ATensorFlowVoiceCommandsSample::Obey(const FString& Results) {
  FString Heard, Command;
  if (!UTensorFlowJsonLibrary::GetJsonString(Results, TEXT("heard"), Heard)) return;
  if (!UTensorFlowJsonLibrary::GetJsonString(Results, TEXT("command"), Command)) {
    return Show(FString(TEXT("No command: ")) + Heard);
  }
  Show(Command);
  OnCommand.Broadcast(Command);
}
