#pragma once

#include <memory>

#include "Core/Onnx/ModelValue.h"
#include "Core/Onnx/OnnxPort.h"

// Between our values and ONNX Runtime's.

namespace tfue {

using OnnxValue = std::shared_ptr<ort::Value>;

/// Takes over a value that the library has made. It may be null.
OnnxValue ownOnnxValue(const ort::Api& api, ort::Value* value);

/// Converts to the port's type, and to its shape wherever no element has to move. A failure's words follow the input's
/// name.
Result<OnnxValue> toOnnxValue(const OnnxRuntime& runtime, const ModelValue& value, const OnnxPort& port);

/// Null gives a value that is absent.
Result<ModelValue> fromOnnxValue(const OnnxRuntime& runtime, ort::Value* value);

}  // namespace tfue
