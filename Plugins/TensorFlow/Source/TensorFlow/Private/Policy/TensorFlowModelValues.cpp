#include "Policy/TensorFlowModelValues.h"

#include "TensorFlowCoreTensors.h"
#include "TensorFlowCoreTypes.h"

namespace TensorFlow {

tfue::Result<tfue::ModelValue> ToModelValue(const FTensorFlowTensor& Tensor) {
  const tfue::Result<tfue::TensorView> Numbers = ToNumbersView(Tensor);
  if (!Numbers) return Numbers.failure();
  tfue::ModelValue Value{.name = ToUtf8(Tensor.InputName),
                         .tensor = {Numbers->type, Numbers->shape, {Numbers->bytes.begin(), Numbers->bytes.end()}},
                         .isText = !Tensor.Texts.IsEmpty(),
                         .texts = ToUtf8(Tensor.Texts),
                         .hasShape = !Tensor.Shape.IsEmpty(),
                         .keys = ToUtf8(Tensor.Keys)};
  if (Value.isText && !Value.tensor.bytes.empty()) {
    if (!tfue::areDigitsOf(Value.texts, *Numbers)) return tfue::Failure{"A tensor has Texts or numbers, not both."};
    Value.tensor.bytes.clear();
  }
  for (const FTensorFlowShape& Item : Tensor.ItemShapes) {
    const std::span<const int32> Extents = ToSpan(Item.Shape);
    Value.itemShapes.emplace_back(Extents.begin(), Extents.end());
  }
  return Value;
}

tfue::Result<std::vector<tfue::ModelValue>> ToModelValues(const TArray<FTensorFlowTensor>& Tensors) {
  std::vector<tfue::ModelValue> Values;
  for (const FTensorFlowTensor& Tensor : Tensors) {
    tfue::Result<tfue::ModelValue> Value = ToModelValue(Tensor);
    if (!Value) {
      return tfue::Failure{"Tensor " + std::to_string(Values.size()) + " is wrong. " + Value.failure().message};
    }
    Values.push_back(std::move(*Value));
  }
  return Values;
}

FTensorFlowTensor FromModelValue(const tfue::ModelValue& Value) {
  const std::vector<std::string> Digits = tfue::digitsIfBeyondInt64(Value.tensor.view());
  FTensorFlowTensor Tensor = Digits.empty() ? FromCoreExactly(Value.tensor.view()) : FromCore(Value.tensor.view());
  Tensor.Texts = FromUtf8Texts(Value.isText ? Value.texts : Digits);
  Tensor.Keys = FromUtf8Texts(Value.keys);
  for (const tfue::Shape& Item : Value.itemShapes) Tensor.ItemShapes.Add(FTensorFlowShape{ShapeOf(Item)});
  return Tensor;
}

TArray<FString> FromUtf8Texts(const std::vector<std::string>& Texts) {
  TArray<FString> Result;
  for (const std::string& Text : Texts) Result.Add(FromUtf8(Text));
  return Result;
}

tfue::ModelOptions ToModelOptions(ETensorFlowDevice Device, int32 Threads) {
  static_assert(static_cast<tfue::Device>(ETensorFlowDevice::GPU) == tfue::Device::Gpu);
  return {static_cast<tfue::Device>(Device), Threads};
}

tfue::ImageSize ToCoreSize(const FVector2D& Size) {
  const auto Side = [](double Length) { return static_cast<std::size_t>(Length >= 1 && Length < 1e9 ? Length : 0); };
  return {Side(Size.X), Side(Size.Y)};
}

tfue::ImagePlacement ToCorePlacement(const FTensorFlowImagePlacement& Placement) {
  return {ToCoreSize(Placement.PictureSize), ToCoreSize(Placement.TensorSize),
          ToCoreRect(Placement.SourcePosition, Placement.SourceSize),
          ToCoreRect(Placement.TargetPosition, Placement.TargetSize)};
}

FTensorFlowImagePlacement FromCorePlacement(const tfue::ImagePlacement& Placement) {
  const auto Size = [](tfue::ImageSize Sides) {
    return FVector2D(static_cast<double>(Sides.width), static_cast<double>(Sides.height));
  };
  const tfue::ImageRect &Source = Placement.source, &Target = Placement.target;
  return {Size(Placement.picture),       Size(Placement.tensor),
          FVector2D(Source.x, Source.y), FVector2D(Source.width, Source.height),
          FVector2D(Target.x, Target.y), FVector2D(Target.width, Target.height)};
}

FModelPins::FModelPins(const tfue::ModelResults& Results) : Error(FromUtf8(Results.failure().message)) {
  if (!Results) return;
  for (const tfue::ModelValue& Output : Results->values) {
    Outputs.Add(FromModelValue(Output));
    Names.Add(FromUtf8(Output.name));
  }
}

}  // namespace TensorFlow
