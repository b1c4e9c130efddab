#include "TensorFlowCompanionSample.h"

#include "Components/TextRenderComponent.h"
#include "TFAudioCaptureComponent.h"
#include "TensorFlowComponent.h"
#include "TensorFlowJsonLibrary.h"
#include "TensorFlowSpeakerComponent.h"

ATensorFlowCompanionSample::ATensorFlowCompanionSample() {
  Script->TensorFlowModule = TEXT("companion");
  Microphone->bInterruptOnSpeech = true;
  Speaker = CreateDefaultSubobject<UTensorFlowSpeakerComponent>(TEXT("Speaker"));
  Speaker->SetupAttachment(Caption.Get());
}

void ATensorFlowCompanionSample::BeginPlay() {
  Script->OnPartialResult.AddUniqueDynamic(this, &ATensorFlowCompanionSample::ShowPart);
  Super::BeginPlay();
}

// The speaker takes the sounds by itself.
void ATensorFlowCompanionSample::ShowPart(const FTensorFlowResult& Result) {
  FString Text;
  if (UTensorFlowJsonLibrary::GetJsonString(Result.Text, TEXT("loading"), Text)) {
    Subtitle = FString(TEXT("Loading ")) + Text;
  } else if (UTensorFlowJsonLibrary::GetJsonString(Result.Text, TEXT("heard"), Text)) {
    Subtitle = Text + TEXT("\n");
  } else if (UTensorFlowJsonLibrary::GetJsonString(Result.Text, TEXT("text"), Text)) {
    Subtitle = Subtitle + Text;
  } else if (UTensorFlowJsonLibrary::GetJsonString(Result.Text, TEXT("action"), Text)) {
    OnAction.Broadcast(Text);
  }
  Show(Subtitle);
}
