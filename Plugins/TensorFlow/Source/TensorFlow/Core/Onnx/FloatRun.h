#pragma once

#include <string>
#include <vector>

#include "Core/Onnx/OnnxModel.h"

namespace tfue {

/// A tensor as Blueprints hold it.
struct FloatTensor {
  std::string name;  ///< Of an output. Inputs go by their order.
  Shape shape;       ///< Empty for a plain list of values.
  std::vector<float> values;
};

using FloatResults = Result<std::vector<FloatTensor>>;

/// Runs any model. Converts each input to the model's type, and to its shape wherever no value has to move.
/// Gives the outputs that are tensors of numbers, in the model's order, and fails if one holds NaN.
FloatResults runOnFloats(const OnnxModel& model, const std::vector<FloatTensor>& inputs);

}  // namespace tfue
