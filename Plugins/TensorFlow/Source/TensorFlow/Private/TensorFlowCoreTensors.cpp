#include "TensorFlowCoreTensors.h"

#include <algorithm>
#include <cstring>

#include "TensorFlowCoreTypes.h"

namespace TensorFlow {
namespace {

template <typename T>
tfue::TensorView ViewOfElements(tfue::ElementType Type, const TArray<T>& Elements, const TArray<int32>& Shape) {
  const std::span<const int32> Extents = ToSpan(Shape);
  return {Type, Extents.empty() ? tfue::Shape(1, Elements.Num()) : tfue::Shape(Extents.begin(), Extents.end()),
          std::as_bytes(ToSpan(Elements))};
}

/// A result has both arrays, so a Blueprint that changed one of them must say which it means.
template <typename T>
tfue::Result<tfue::TensorView> ViewOfExactElements(tfue::ElementType Type, const TArray<T>& Exact,
                                                   const FTensorFlowTensor& Tensor, const char* Name) {
  const auto IsRounded = [](float Value, T Element) {
    const auto Rounded = static_cast<float>(Element);
    return std::memcmp(&Value, &Rounded, sizeof Value) == 0;  // So that NaN equals NaN.
  };
  const std::span<const float> Values = ToSpan(Tensor.Values);
  const std::span<const T> Elements = ToSpan(Exact);
  if (Values.empty() || std::equal(Values.begin(), Values.end(), Elements.begin(), Elements.end(), IsRounded)) {
    return ViewOfElements(Type, Exact, Tensor.Shape);
  }
  return tfue::Failure{std::string("The tensor's Values and ") + Name + " differ. Clear the one that is not meant."};
}

int32 CountOf(tfue::ElementType Type, std::size_t Bytes) {
  return static_cast<int32>(Bytes / tfue::elementSize(Type));
}

}  // namespace

tfue::TensorView ToView(const FTensorFlowTensor& Tensor) {
  return ViewOfElements(tfue::ElementType::Float32, Tensor.Values, Tensor.Shape);
}

tfue::Result<tfue::TensorView> ToExactView(const FTensorFlowTensor& Tensor) {
  if (!Tensor.Texts.IsEmpty()) return tfue::Failure{"A tensor's Texts are only for ONNX models. Send text as JSON."};
  return ToNumbersView(Tensor);
}

tfue::Result<tfue::TensorView> ToNumbersView(const FTensorFlowTensor& Tensor) {
  const bool bHasIntegers = !Tensor.Integers.IsEmpty(), bHasDoubles = !Tensor.Doubles.IsEmpty();
  if (bHasIntegers && bHasDoubles) return tfue::Failure{"A tensor has Integers or Doubles, not both."};
  if (bHasIntegers) return ViewOfExactElements(tfue::ElementType::Int64, Tensor.Integers, Tensor, "Integers");
  if (bHasDoubles) return ViewOfExactElements(tfue::ElementType::Float64, Tensor.Doubles, Tensor, "Doubles");
  return ToView(Tensor);
}

TArray<int32> ShapeOf(const tfue::Shape& Extents) {
  TArray<int32> Shape;
  for (const std::int64_t Extent : Extents) Shape.Add(static_cast<int32>(Extent));
  return Shape;
}

FTensorFlowTensor FromCore(const tfue::TensorRecipe& Source) {
  FTensorFlowTensor Tensor;
  Tensor.Shape = ShapeOf(Source.shape);
  Tensor.Values.SetNumUninitialized(CountOf(Source.type, Source.size));
  tfue::toFloats(Source, ToWritableSpan(Tensor.Values));
  return Tensor;
}

tfue::Result<TArray<int64>> IntegersOf(const tfue::TensorView& Source) {
  // On Linux the engine's int64 and std::int64_t are different types, so neither array can pose as the other.
  std::vector<std::int64_t> Elements(static_cast<std::size_t>(CountOf(Source.type, Source.bytes.size())));
  if (const tfue::Status Exact = tfue::toIntegers(Source, Elements); !Exact) return Exact.failure();
  TArray<int64> Integers;
  Integers.SetNumUninitialized(static_cast<int32>(Elements.size()));
  std::copy(Elements.begin(), Elements.end(), Integers.GetData());
  return Integers;
}

FTensorFlowTensor FromCoreExactly(const tfue::TensorView& Source) {
  FTensorFlowTensor Tensor;
  Tensor.Shape = ShapeOf(Source.shape);
  Tensor.Values.SetNumUninitialized(CountOf(Source.type, Source.bytes.size()));
  tfue::toFloats(Source, ToWritableSpan(Tensor.Values));
  if (Source.type == tfue::ElementType::Float64) {
    Tensor.Doubles.SetNumUninitialized(Tensor.Values.Num());
    Succeeded(tfue::toDoubles(Source, ToWritableSpan(Tensor.Doubles)), TEXT("A tensor's Doubles"));
  } else if (Source.type != tfue::ElementType::Float32 && tfue::elementSize(Source.type) >= sizeof(float)) {
    tfue::Result<TArray<int64>> Integers = IntegersOf(Source);
    if (Succeeded(Integers, TEXT("A tensor's Integers"))) Tensor.Integers = std::move(*Integers);
  }
  return Tensor;
}

tfue::ImageRect ToCoreRect(const FVector2D& Position, const FVector2D& Size) {
  return {Position.X, Position.Y, Size.X, Size.Y};
}

tfue::ImageTensorOptions ToCoreOptions(const FTensorFlowImageOptions& Options) {
  static_assert(static_cast<tfue::ImageChannels>(ETensorFlowChannels::Grey) == tfue::ImageChannels::Grey);
  static_assert(static_cast<tfue::ImageRange>(ETensorFlowRange::Custom) == tfue::ImageRange::Custom);
  static_assert(static_cast<tfue::ImageFit>(ETensorFlowFit::Letterbox) == tfue::ImageFit::Letterbox);
  return {Options.Width,
          Options.Height,
          static_cast<tfue::ImageChannels>(Options.Channels),
          static_cast<tfue::ImageRange>(Options.Range),
          Options.bInvert,
          Options.bChannelsFirst,
          Options.bAddBatch,
          static_cast<tfue::ImageFit>(Options.Fit),
          ToCoreRect(Options.RegionPosition, Options.RegionSize),
          Options.CropShare,
          Options.BarLevel,
          {Options.Mean.X, Options.Mean.Y, Options.Mean.Z},
          {Options.Deviation.X, Options.Deviation.Y, Options.Deviation.Z}};
}

}  // namespace TensorFlow
