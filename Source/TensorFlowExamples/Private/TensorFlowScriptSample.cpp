#include "TensorFlowScriptSample.h"

#include "Components/TextRenderComponent.h"
#include "TensorFlowComponent.h"

ATensorFlowScriptSample::ATensorFlowScriptSample() {
  Script = CreateDefaultSubobject<UTensorFlowComponent>(TEXT("Script"));
  Caption = CreateDefaultSubobject<UTextRenderComponent>(TEXT("Caption"));
  RootComponent = Caption.Get();
}

void ATensorFlowScriptSample::BeginPlay() {
  Script->OnInstallProgress.AddUniqueDynamic(this, &ATensorFlowScriptSample::ShowProgress);
  Script->OnTrainingProgress.AddUniqueDynamic(this, &ATensorFlowScriptSample::ShowProgress);
  Script->OnError.AddUniqueDynamic(this, &ATensorFlowScriptSample::Show);
  Show(TEXT("Starting Python"));
  Super::BeginPlay();
}

void ATensorFlowScriptSample::Show(const FString& Message) {
  Caption->SetText(FText::FromString(Message));
}

void ATensorFlowScriptSample::ShowProgress(float Progress, const FString& Details) {
  Show(Details);
}
