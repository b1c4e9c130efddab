#include "TensorFlowVoiceCommandsSample.h"

#include "TensorFlowComponent.h"
#include "TensorFlowJsonLibrary.h"

ATensorFlowVoiceCommandsSample::ATensorFlowVoiceCommandsSample() {
  Script->TensorFlowModule = TEXT("voice_commands");
}

void ATensorFlowVoiceCommandsSample::BeginPlay() {
  Script->OnInputResults.AddUniqueDynamic(this, &ATensorFlowVoiceCommandsSample::Obey);
  Super::BeginPlay();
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
