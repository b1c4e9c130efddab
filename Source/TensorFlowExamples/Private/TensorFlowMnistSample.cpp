#include "TensorFlowMnistSample.h"

#include "Engine/Texture2D.h"
#include "TensorFlowBlueprintLibrary.h"
#include "TensorFlowComponent.h"
#include "TensorFlowJsonLibrary.h"

namespace {

UTexture2D* DrawSeven() {
  TArray<float> Greys;
  for (int32 Y = 0; Y < 28; ++Y) {
    for (int32 X = 0; X < 28; ++X) {
      const int32 Slope = 21 - Y / 2;
      const bool bOnBar = Y >= 4 && Y < 7 && X >= 6 && X <= Slope;
      const bool bOnStem = Y >= 4 && Y < 24 && X >= Slope - 1 && X <= Slope + 1;
      Greys.Add(bOnBar || bOnStem ? 1.0f : 0.0f);
    }
  }
  return UTensorFlowBlueprintLibrary::Conv_GrayScaleFloatArrayToTexture2D(Greys);
}

}  // namespace

ATensorFlowMnistSample::ATensorFlowMnistSample() {
  Script->TensorFlowModule = TEXT("mnist_cnn");
}

void ATensorFlowMnistSample::BeginPlay() {
  Script->OnTrainingComplete.AddUniqueDynamic(this, &ATensorFlowMnistSample::ClassifyAfterTraining);
  Script->OnInputResults.AddUniqueDynamic(this, &ATensorFlowMnistSample::ShowPrediction);
  Super::BeginPlay();
  Classify();  // A saved model answers this one, and does not train.
}

void ATensorFlowMnistSample::Classify() {
  Script->SendJsonInputTexture(Picture ? Picture.Get() : DrawSeven());
}

void ATensorFlowMnistSample::ClassifyAfterTraining(const FString& SummaryJson) {
  Classify();
}

void ATensorFlowMnistSample::ShowPrediction(const FString& Results) {
  int32 Digit = 0;
  const bool bIsTrained = UTensorFlowJsonLibrary::GetJsonInteger(Results, TEXT("prediction"), Digit);
  Show(bIsTrained ? FString::Printf(TEXT("That is a %d"), Digit) : FString(TEXT("Training")));
}
