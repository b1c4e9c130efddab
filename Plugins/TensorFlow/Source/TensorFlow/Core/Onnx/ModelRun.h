#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "Core/Images/ImageTensor.h"
#include "Core/Onnx/OnnxModel.h"

namespace tfue {

/// A picture for one input. It becomes a tensor on the thread that runs the model.
struct ModelPicture {
  std::size_t input = 0;  ///< Its place in `ModelInputs::values`, where a value with only a name stands.
  ImageView image;
  std::shared_ptr<const void> owner;  ///< Of the image's bytes, which any thread may read and free.
  ImageTensorOptions options;
};

struct ModelInputs {
  std::vector<ModelValue> values;
  std::vector<ModelPicture> pictures;
};

struct ModelOutputs {
  std::vector<ModelValue> values;
  ImagePlacement placement;  ///< Of the first picture, if there was one.
};

using ModelResults = Result<ModelOutputs>;

/// Adds to the options what the input declares: where its channels are, their count, bytes as its type and, unless the
/// options have one, its size.
ImageTensorOptions imageOptionsFor(const OnnxPort& port, ImageTensorOptions options);

/// What the ONNX nodes and `tfue run` do. Any thread.
ModelResults runModel(const OnnxModel& model, ModelInputs inputs);

}  // namespace tfue
