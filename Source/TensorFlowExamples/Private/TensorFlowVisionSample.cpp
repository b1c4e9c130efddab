#include "TensorFlowVisionSample.h"

#include "Components/TextRenderComponent.h"
#include "Engine/TextureRenderTarget2D.h"
#include "Predictions/TensorFlowPredictionLibrary.h"
#include "Predictions/TensorFlowVisionComponent.h"

ATensorFlowVisionSample::ATensorFlowVisionSample() {
  Caption = CreateDefaultSubobject<UTextRenderComponent>(TEXT("Caption"));
  RootComponent = Caption.Get();
  Vision = CreateDefaultSubobject<UTensorFlowVisionComponent>(TEXT("Vision"));
  Vision->Model.FilePath = TEXT("samples/vision/Content/Models/resnet18.onnx");
  Vision->ImageOptions.Fit = ETensorFlowFit::Crop;
  Vision->ImageOptions.Range = ETensorFlowRange::ImageNet;
}

void ATensorFlowVisionSample::BeginPlay() {
  Super::BeginPlay();
  Vision->OnOutputs.AddUniqueDynamic(this, &ATensorFlowVisionSample::ShowLabel);
  Vision->OnError.AddUniqueDynamic(this, &ATensorFlowVisionSample::Show);
  if (!UTensorFlowPredictionLibrary::LoadLabels(LabelsFile, Labels)) {
    Show(TEXT("Export the model first: see docs/guides/vision.md"));
  } else if (Camera) {
    Vision->StartCameraStream(Camera.Get());
  } else if (Picture) {
    Vision->RunOnTexture(Picture.Get());
  } else {
    Show(TEXT("Give this actor a Picture or a Camera"));
  }
}

void ATensorFlowVisionSample::ShowLabel(const TArray<FTensorFlowTensor>& Outputs, const TArray<FString>& OutputNames,
                                        const FTensorFlowImagePlacement& Placement) {
  TArray<FTensorFlowClassScore> Best;
  if (!UTensorFlowPredictionLibrary::TopClasses(Outputs[0], Labels, Best, 1, true)) return Show(TEXT("See the log"));
  Show(FString::Printf(TEXT("%s (%.0f%%)"), *Best[0].Label, 100.0 * Best[0].Score));
}

void ATensorFlowVisionSample::Show(const FString& Message) {
  Caption->SetText(FText::FromString(Message));
}
