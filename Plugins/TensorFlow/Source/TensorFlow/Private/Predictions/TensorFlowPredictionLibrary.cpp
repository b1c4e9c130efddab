#include "Predictions/TensorFlowPredictionLibrary.h"

#include "Core/Predictions/Boxes.h"
#include "Core/Predictions/Masks.h"
#include "Engine/Texture2D.h"
#include "Policy/TensorFlowModelValues.h"
#include "TensorFlowCoreTensors.h"
#include "TensorFlowCoreTypes.h"
#include "TensorFlowPaths.h"
#include "Textures/TensorFlowTextureWriter.h"

namespace TensorFlow {
namespace {

tfue::BoxOptions ToCoreBoxOptions(const FTensorFlowBoxOptions& Options) {
  static_assert(static_cast<tfue::BoxLayout>(ETensorFlowBoxLayout::Separate) == tfue::BoxLayout::Separate);
  return {static_cast<tfue::BoxLayout>(Options.Layout),
          Options.MinScore,
          Options.MaxOverlap,
          Options.bAcrossClasses,
          Options.bNormalised,
          Options.MaxBoxes};
}

/// As Core/Images/Picture.h describes one.
tfue::Result<tfue::SharedTensor> PictureOfMask(const FTensorFlowTensor& Mask,
                                               const FTensorFlowImagePlacement& Placement, ETensorFlowMaskLayout Layout,
                                               int32 OnlyClass) {
  static_assert(static_cast<tfue::MaskLayout>(ETensorFlowMaskLayout::Logits) == tfue::MaskLayout::Logits);
  const tfue::Result<tfue::ModelValue> Value = ToModelValue(Mask);
  if (!Value) return Value.failure();
  tfue::Result<tfue::Image> Decoded =
      tfue::decodeMask(*Value, ToCorePlacement(Placement), {static_cast<tfue::MaskLayout>(Layout), OnlyClass});
  if (!Decoded) return Decoded.failure();
  const auto Image = std::make_shared<const tfue::Image>(std::move(*Decoded));
  const tfue::Shape Shape{static_cast<std::int64_t>(Image->height), static_cast<std::int64_t>(Image->width), 4};
  return tfue::SharedTensor{{tfue::ElementType::UInt8, Shape, std::as_bytes(std::span(Image->bytes))}, Image};
}

}  // namespace
}  // namespace TensorFlow

bool UTensorFlowPredictionLibrary::LoadLabels(const FString& File, TArray<FString>& Labels) {
  using namespace TensorFlow;
  const tfue::Result<std::vector<std::string>> Loaded = tfue::loadLabels(ToUtf8(FullPathInProject(File)));
  Labels = Loaded ? FromUtf8Texts(*Loaded) : TArray<FString>();
  return Succeeded(Loaded, TEXT("Load Labels"));
}

bool UTensorFlowPredictionLibrary::Softmax(const FTensorFlowTensor& Logits, FTensorFlowTensor& Probabilities) {
  using namespace TensorFlow;
  const tfue::Result<tfue::ModelValue> Value = ToModelValue(Logits);
  const tfue::Result<tfue::Tensor> Shares = Value ? tfue::softmax(*Value) : Value.failure();
  Probabilities = Shares ? FromModelValue({.tensor = *Shares, .keys = Value->keys}) : FTensorFlowTensor();
  return Succeeded(Shares, TEXT("Softmax"));
}

bool UTensorFlowPredictionLibrary::TopClasses(const FTensorFlowTensor& Scores, const TArray<FString>& Labels,
                                              TArray<FTensorFlowClassScore>& Classes, int32 Count, bool bSoftmax) {
  using namespace TensorFlow;
  const tfue::Result<tfue::ModelValue> Value = ToModelValue(Scores);
  const auto Best = Value ? tfue::topClasses(*Value, Count, ToUtf8(Labels), bSoftmax) : Value.failure();
  Classes = TArray<FTensorFlowClassScore>();
  if (!Succeeded(Best, TEXT("Top Classes"))) return false;
  for (const tfue::ClassScore& Each : *Best) {
    Classes.Add(FTensorFlowClassScore{static_cast<int32>(Each.index), FromUtf8(Each.label), Each.score});
  }
  return true;
}

bool UTensorFlowPredictionLibrary::GetImagePlacement(int32 PictureWidth, int32 PictureHeight,
                                                     FTensorFlowImageOptions Options,
                                                     FTensorFlowImagePlacement& Placement) {
  using namespace TensorFlow;
  const auto Placed = tfue::placementOf(ToCoreSize(FVector2D(PictureWidth, PictureHeight)), ToCoreOptions(Options));
  Placement = Placed ? FromCorePlacement(*Placed) : FTensorFlowImagePlacement();
  return Succeeded(Placed, TEXT("Get Image Placement"));
}

bool UTensorFlowPredictionLibrary::DecodeBoxes(const TArray<FTensorFlowTensor>& Outputs,
                                               const FTensorFlowImagePlacement& Placement,
                                               FTensorFlowBoxOptions Options, const TArray<FString>& Labels,
                                               TArray<FTensorFlowDetection>& Boxes) {
  using namespace TensorFlow;
  const tfue::Result<std::vector<tfue::ModelValue>> Values = ToModelValues(Outputs);
  const auto Found =
      Values ? tfue::decodeBoxes(*Values, ToCorePlacement(Placement), ToCoreBoxOptions(Options), ToUtf8(Labels))
             : Values.failure();
  Boxes = TArray<FTensorFlowDetection>();
  if (!Succeeded(Found, TEXT("Decode Boxes"))) return false;
  for (const tfue::DetectedBox& Box : *Found) {
    Boxes.Add(FTensorFlowDetection{static_cast<int32>(Box.best.index), FromUtf8(Box.best.label), Box.best.score,
                                   FVector2D(Box.rect.x, Box.rect.y), FVector2D(Box.rect.width, Box.rect.height)});
  }
  return true;
}

UTexture2D* UTensorFlowPredictionLibrary::MaskToTexture(const FTensorFlowTensor& Mask,
                                                        const FTensorFlowImagePlacement& Placement,
                                                        ETensorFlowMaskLayout Layout, int32 OnlyClass) {
  using namespace TensorFlow;
  const tfue::Result<tfue::SharedTensor> Picture = PictureOfMask(Mask, Placement, Layout, OnlyClass);
  const tfue::Result<UTexture2D*> Texture = Picture ? TextureOfPicture(*Picture) : Picture.failure();
  return Succeeded(Texture, TEXT("Mask To Texture")) ? *Texture : nullptr;
}

bool UTensorFlowPredictionLibrary::WriteMask(UTexture* Target, const FTensorFlowTensor& Mask,
                                             const FTensorFlowImagePlacement& Placement, ETensorFlowMaskLayout Layout,
                                             int32 OnlyClass) {
  using namespace TensorFlow;
  const tfue::Result<tfue::SharedTensor> Picture = PictureOfMask(Mask, Placement, Layout, OnlyClass);
  return Succeeded(Picture ? WritePicture(*Picture, Target) : Picture.failure(), TEXT("Write Mask"));
}
