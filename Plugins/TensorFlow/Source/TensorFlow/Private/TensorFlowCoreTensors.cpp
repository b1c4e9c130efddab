#include "TensorFlowCoreTensors.h"

#include "TensorFlowCoreTypes.h"

namespace TensorFlow {

tfue::TensorView ToView(const FTensorFlowTensor& Tensor) {
  const std::span<const int32> Extents = ToSpan(Tensor.Shape);
  const tfue::Shape Shape =
      Extents.empty() ? tfue::Shape(1, Tensor.Values.Num()) : tfue::Shape(Extents.begin(), Extents.end());
  return {tfue::ElementType::Float32, Shape, std::as_bytes(ToSpan(Tensor.Values))};
}

FTensorFlowTensor FromCore(const tfue::TensorRecipe& Source) {
  FTensorFlowTensor Tensor;
  for (const std::int64_t Extent : Source.shape) Tensor.Shape.Add(static_cast<int32>(Extent));
  Tensor.Values.SetNumUninitialized(static_cast<int32>(Source.size / tfue::elementSize(Source.type)));
  tfue::toFloats(Source, ToWritableSpan(Tensor.Values));
  return Tensor;
}

tfue::ImageTensorOptions ToCoreOptions(const FTensorFlowImageOptions& Options) {
  static_assert(static_cast<tfue::ImageChannels>(ETensorFlowChannels::Grey) == tfue::ImageChannels::Grey);
  static_assert(static_cast<tfue::ImageRange>(ETensorFlowRange::Bytes) == tfue::ImageRange::Bytes);
  return {Options.Width,
          Options.Height,
          static_cast<tfue::ImageChannels>(Options.Channels),
          static_cast<tfue::ImageRange>(Options.Range),
          Options.bInvert,
          Options.bChannelsFirst,
          Options.bAddBatch};
}

}  // namespace TensorFlow
