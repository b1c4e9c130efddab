#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "Core/Onnx/OnnxRuntime.h"
#include "Core/Onnx/OnnxTypes.h"

namespace tfue {

/// An input or an output, as the model declares it.
struct OnnxPort {
  std::string name;
  std::optional<ElementType> type;  ///< Only for a plain tensor of a type that the core has.
  Shape shape;                      ///< -1 where any extent will do. Of each tensor, in a sequence.
  bool isScalar = false;            ///< Otherwise an empty shape leaves even the count of dimensions open.

  const OnnxType* element = nullptr;  ///< Of a tensor, or of a map's values. Null if nothing can hold them.
  const OnnxType* key = nullptr;      ///< Only of a map.
  bool isSequence = false;
  bool isOptional = false;
};

enum class PortList { Inputs, Outputs, InputsWithDefaults };

std::vector<OnnxPort> readPorts(OnnxCalls& call, const OnnxRuntime& runtime, ort::Session* session, PortList list);

/// The type and the shape, with no name.
OnnxPort readTensorInfo(OnnxCalls& call, const ort::Api& api, const ort::TensorInfo* info);

/// For a message: `image [-1, 28, 28], label [-1]`.
std::string describePorts(std::span<const OnnxPort> ports);

/// For a message: `float32`, `sequence of map from int64 to float32`.
std::string describeType(const OnnxPort& port);

}  // namespace tfue
