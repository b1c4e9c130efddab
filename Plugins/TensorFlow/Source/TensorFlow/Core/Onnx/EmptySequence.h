#pragma once

#include "Core/Onnx/OnnxValues.h"

namespace tfue {

/// ONNX Runtime's C API has no call for a sequence of no tensors, so this runs a model that gives one.
Result<OnnxValue> makeEmptySequence(const OnnxRuntime& runtime, const OnnxType& type);

}  // namespace tfue
