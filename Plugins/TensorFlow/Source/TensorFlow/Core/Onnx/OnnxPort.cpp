#include "Core/Onnx/OnnxPort.h"

namespace tfue {
namespace {

/// Releases `type`.
OnnxPort takeTypeInfo(OnnxCalls& call, const ort::Api& api, ort::TypeInfo* type) {
  ort::ValueKind kind = ort::ValueKind::Unknown;
  call(api.GetOnnxTypeFromTypeInfo, type, &kind);
  OnnxPort port;
  ort::TypeInfo* inner = nullptr;
  if (kind == ort::ValueKind::Tensor) {
    const ort::TensorInfo* info = nullptr;
    call(api.CastTypeInfoToTensorInfo, type, &info);
    port = readTensorInfo(call, api, info);
  } else if (kind == ort::ValueKind::Optional) {
    const ort::OptionalInfo* info = nullptr;
    call(api.CastTypeInfoToOptionalTypeInfo, type, &info);
    call(api.GetOptionalContainedTypeInfo, info, &inner);
    port = takeTypeInfo(call, api, inner);
    port.isOptional = true;
  } else if (kind == ort::ValueKind::Sequence) {
    const ort::SequenceInfo* info = nullptr;
    call(api.CastTypeInfoToSequenceTypeInfo, type, &info);
    call(api.GetSequenceElementType, info, &inner);
    port = takeTypeInfo(call, api, inner);
    port.isSequence = true;
  } else if (kind == ort::ValueKind::Map) {
    const ort::MapInfo* info = nullptr;
    ort::DataType key = ort::DataType::Undefined;
    call(api.CastTypeInfoToMapTypeInfo, type, &info);
    call(api.GetMapKeyType, info, &key);
    call(api.GetMapValueType, info, &inner);
    port.element = takeTypeInfo(call, api, inner).element;
    port.key = findOnnxType(key);
  }
  if (kind != ort::ValueKind::Tensor) port.type.reset();
  api.ReleaseTypeInfo(type);
  return port;
}

}  // namespace

OnnxPort readTensorInfo(OnnxCalls& call, const ort::Api& api, const ort::TensorInfo* info) {
  OnnxPort port;
  if (info == nullptr) return port;
  ort::DataType type = ort::DataType::Undefined;
  std::size_t rank = 0;
  call(api.GetTensorElementType, info, &type);
  call(api.GetDimensionsCount, info, &rank);
  port.shape.resize(rank);
  call(api.GetDimensions, info, port.shape.data(), rank);
  port.isScalar = rank == 0 && api.TensorTypeAndShape_HasShape != nullptr && api.TensorTypeAndShape_HasShape(info);
  port.element = findOnnxType(type);
  if (port.element != nullptr && port.element->isNative()) port.type = port.element->holder;
  return port;
}

std::vector<OnnxPort> readPorts(OnnxCalls& call, const OnnxRuntime& runtime, ort::Session* session, PortList list) {
  const ort::Api& api = runtime.api;
  auto getCount = api.SessionGetInputCount;
  auto getName = api.SessionGetInputName;
  auto getType = api.SessionGetInputTypeInfo;
  if (list == PortList::Outputs) {
    getCount = api.SessionGetOutputCount;
    getName = api.SessionGetOutputName;
    getType = api.SessionGetOutputTypeInfo;
  } else if (list == PortList::InputsWithDefaults) {
    getCount = api.SessionGetOverridableInitializerCount;
    getName = api.SessionGetOverridableInitializerName;
    getType = api.SessionGetOverridableInitializerTypeInfo;
  }
  std::size_t count = 0;
  call(getCount, session, &count);
  std::vector<OnnxPort> ports;
  for (std::size_t index = 0; index < count; ++index) {
    char* name = nullptr;
    ort::TypeInfo* type = nullptr;
    call(getName, session, index, runtime.allocator, &name);
    call(getType, session, index, &type);
    OnnxPort port = takeTypeInfo(call, api, type);
    port.name = runtime.takeText(name);
    ports.push_back(std::move(port));
  }
  return ports;
}

std::string describePorts(std::span<const OnnxPort> ports) {
  std::string text;
  for (const OnnxPort& port : ports) text += (text.empty() ? "" : ", ") + port.name + " " + describeShape(port.shape);
  return text.empty() ? "nothing" : text;
}

std::string describeType(const OnnxPort& port) {
  std::string text = port.element != nullptr ? port.element->name : "an unknown type";
  if (port.key != nullptr) text = "map from " + std::string(port.key->name) + " to " + text;
  if (port.isSequence) text = "sequence of " + text;
  return port.isOptional ? "optional " + text : text;
}

}  // namespace tfue
