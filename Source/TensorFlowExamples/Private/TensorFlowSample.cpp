#include "TensorFlowSample.h"

#include "Components/TextRenderComponent.h"
#include "TensorFlowComponent.h"

ATensorFlowSample::ATensorFlowSample() {
  Script = CreateDefaultSubobject<UTensorFlowComponent>(TEXT("Script"));
  Caption = CreateDefaultSubobject<UTextRenderComponent>(TEXT("Caption"));
  RootComponent = Caption.Get();
}

void ATensorFlowSample::BeginPlay() {
  Script->OnInstallProgress.AddUniqueDynamic(this, &ATensorFlowSample::ShowProgress);
  Script->OnTrainingProgress.AddUniqueDynamic(this, &ATensorFlowSample::ShowProgress);
  Script->OnError.AddUniqueDynamic(this, &ATensorFlowSample::Show);
  Show(TEXT("Starting Python"));
  Super::BeginPlay();
}

void ATensorFlowSample::Show(const FString& Message) {
  Caption->SetText(FText::FromString(Message));
}

void ATensorFlowSample::ShowProgress(float Progress, const FString& Details) {
  Show(Details);
}
