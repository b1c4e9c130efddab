#include "Core/Onnx/ModelRun.h"

#include <algorithm>
#include <utility>

namespace tfue {
namespace {

bool isChannelCount(std::int64_t extent) {
  return extent == 1 || extent == 3 || extent == 4;
}

ImageChannels withChannelCount(ImageChannels channels, std::int64_t count) {
  const bool isBlueFirst = channels == ImageChannels::Bgr || channels == ImageChannels::Bgra;
  if (count == 1) return ImageChannels::Grey;
  if (count == 3 && channels != ImageChannels::Grey) return isBlueFirst ? ImageChannels::Bgr : ImageChannels::Rgb;
  if (count == 4 && channels != ImageChannels::Grey) return isBlueFirst ? ImageChannels::Bgra : ImageChannels::Rgba;
  return channels;
}

}  // namespace

ImageTensorOptions imageOptionsFor(const OnnxPort& port, ImageTensorOptions options) {
  if (port.type == ElementType::UInt8 && options.range == ImageRange::ZeroToOne) options.range = ImageRange::Bytes;
  Shape shape = port.shape;
  if (shape.size() == 4) shape.erase(shape.begin());
  // [batch, pixels] and [height, width] have room only for grey.
  const std::int64_t pixels = std::int64_t{options.width} * options.height;
  if (shape.size() == 2 && pixels > 0 && (shape[1] == pixels || shape == Shape{options.height, options.width})) {
    options.channels = ImageChannels::Grey;
  }
  if (shape.size() != 3) return options;
  const bool mayBeFirst = isChannelCount(shape.front()), mayBeLast = isChannelCount(shape.back());
  if (mayBeFirst != mayBeLast) options.channelsFirst = mayBeFirst;
  // An open count of channels comes first, as ONNX's operators have it, unless a side stands there.
  if (!mayBeFirst && !mayBeLast && port.shape.size() == 4) options.channelsFirst = shape.front() < 0;
  // [batch, height, width] is a grey picture.
  if (!mayBeFirst && !mayBeLast && port.shape.size() == 3 && shape[0] < 0 && shape[1] > 0 && shape[2] > 0) {
    shape[0] = 1;
    options.channelsFirst = true;
  }
  if (options.channelsFirst) std::rotate(shape.begin(), shape.begin() + 1, shape.end());
  options.channels = withChannelCount(options.channels, shape[2]);
  if (options.width == 0 && options.height == 0) {
    options.height = static_cast<int>(std::clamp<std::int64_t>(shape[0], 0, INT32_MAX));
    options.width = static_cast<int>(std::clamp<std::int64_t>(shape[1], 0, INT32_MAX));
  }
  options.addBatch = port.shape.size() == 4;
  return options;
}

ModelResults runModel(const OnnxModel& model, ModelInputs inputs) {
  ModelOutputs outputs;
  for (const ModelPicture& picture : inputs.pictures) {
    const Result<std::vector<const OnnxPort*>> ports = model.matchInputs(inputs.values);
    if (!ports) return ports.failure();
    const ImageTensorOptions options = imageOptionsFor(*(*ports)[picture.input], picture.options);
    Result<Tensor> tensor = make(toTensor(picture.image, options));
    if (!tensor) return tensor.failure();
    inputs.values[picture.input].tensor = std::move(*tensor);
    if (&picture == &inputs.pictures.front()) {
      outputs.placement = *placementOf({picture.image.width, picture.image.height}, options);
    }
  }
  Result<std::vector<ModelValue>> values = model.run(inputs.values);
  if (!values) return values.failure();
  outputs.values = std::move(*values);
  return outputs;
}

}  // namespace tfue
