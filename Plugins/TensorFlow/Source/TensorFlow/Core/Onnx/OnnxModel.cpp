#include "Core/Onnx/OnnxModel.h"

#include <algorithm>
#include <iterator>

#include "Core/Onnx/ModelChecksum.h"
#include "Core/Platform/Win32.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

// In the order of ElementType.
constexpr ort::DataType kOnnxTypes[] = {ort::DataType::Float32, ort::DataType::UInt8,   ort::DataType::Int32,
                                        ort::DataType::Int64,   ort::DataType::Float64, ort::DataType::Int16,
                                        ort::DataType::UInt16,  ort::DataType::Bool};

std::string takeOnnxText(const OnnxRuntime& runtime, char* text) {
  if (text == nullptr) return "";
  std::string copy = text;
  OnnxCalls(runtime.api)(runtime.api.AllocatorFree, runtime.allocator, text);
  return copy;
}

OnnxPort readTypeAndShape(OnnxCalls& call, const ort::Api& api, const ort::TensorInfo* info) {
  OnnxPort port;
  if (info == nullptr) return port;
  ort::DataType type = ort::DataType::Undefined;
  std::size_t rank = 0;
  call(api.GetTensorElementType, info, &type);
  call(api.GetDimensionsCount, info, &rank);
  port.shape.resize(rank);
  call(api.GetDimensions, info, port.shape.data(), rank);
  const auto known = ranges::find(kOnnxTypes, type);
  if (known != std::end(kOnnxTypes)) port.type = static_cast<ElementType>(known - std::begin(kOnnxTypes));
  return port;
}

std::vector<OnnxPort> readPorts(OnnxCalls& call, const OnnxRuntime& runtime, ort::Session* session, bool areInputs) {
  const ort::Api& api = runtime.api;
  std::size_t count = 0;
  call(areInputs ? api.SessionGetInputCount : api.SessionGetOutputCount, session, &count);
  std::vector<OnnxPort> ports;
  for (std::size_t index = 0; index < count; ++index) {
    char* name = nullptr;
    ort::TypeInfo* type = nullptr;
    const ort::TensorInfo* info = nullptr;
    call(areInputs ? api.SessionGetInputName : api.SessionGetOutputName, session, index, runtime.allocator, &name);
    call(areInputs ? api.SessionGetInputTypeInfo : api.SessionGetOutputTypeInfo, session, index, &type);
    call(api.CastTypeInfoToTensorInfo, type, &info);
    ports.emplace_back(readTypeAndShape(call, api, info)).name = takeOnnxText(runtime, name);
    api.ReleaseTypeInfo(type);
  }
  return ports;
}

Tensor copyOnnxValue(OnnxCalls& call, const ort::Api& api, ort::Value* value) {
  ort::TensorInfo* info = nullptr;
  void* data = nullptr;
  call(api.GetTensorTypeAndShape, value, &info);
  call(api.GetTensorMutableData, value, &data);
  const OnnxPort port = readTypeAndShape(call, api, info);
  api.ReleaseTensorTypeAndShapeInfo(info);
  const Result<std::size_t> size = port.type ? byteSize(*port.type, port.shape) : Failure{"An output is no number."};
  if (!size && !call.error) call.error = size.failure().message;
  if (call.error) return {};
  const auto* bytes = static_cast<const std::byte*>(data);
  return {*port.type, port.shape, {bytes, bytes + *size}};
}

}  // namespace

std::string describePorts(std::span<const OnnxPort> ports) {
  std::string text;
  for (const OnnxPort& port : ports) text += (text.empty() ? "" : ", ") + port.name + " " + describeShape(port.shape);
  return text.empty() ? "nothing" : text;
}

Result<std::shared_ptr<const OnnxModel>> OnnxModel::load(const OnnxRuntime& runtime, const std::string& path) {
  if (const Status whole = validateModelChecksum(path); !whole) return whole.failure();
#if defined(_WIN32)
  const std::wstring nativePath = toWide(path);
#else
  const std::string& nativePath = path;
#endif
  const std::shared_ptr<OnnxModel> model(new OnnxModel(runtime, path));
  const ort::Api& api = runtime.api;
  OnnxCalls call(api);
  ort::SessionOptions* options = nullptr;
  call(api.CreateSessionOptions, &options);
  call(api.SetIntraOpNumThreads, options, 1);  // More would spin on cores that the game needs.
  call(api.CreateSession, runtime.environment, nativePath.c_str(), options, &model->session_);
  api.ReleaseSessionOptions(options);
  model->inputs_ = readPorts(call, runtime, model->session_, true);
  model->outputs_ = readPorts(call, runtime, model->session_, false);
  if (call.error) return Failure{path + " is damaged, or is no model that ONNX Runtime can run: " + *call.error};
  return std::shared_ptr<const OnnxModel>(model);
}

std::optional<std::string> OnnxModel::metadata(const char* key) const {
  const ort::Api& api = runtime_.api;
  OnnxCalls call(api);
  ort::ModelMetadata* entries = nullptr;
  char* value = nullptr;
  call(api.SessionGetModelMetadata, session_, &entries);
  call(api.ModelMetadataLookupCustomMetadataMap, entries, runtime_.allocator, key, &value);
  api.ReleaseModelMetadata(entries);
  if (value == nullptr) return std::nullopt;
  return takeOnnxText(runtime_, value);
}

Result<std::vector<Tensor>> OnnxModel::run(std::span<const OnnxFeed> feeds, std::span<const char* const> wanted) const {
  const ort::Api& api = runtime_.api;
  OnnxCalls call(api);
  std::vector<const char*> names;
  std::vector<ort::Value*> values(feeds.size() + wanted.size());
  for (const auto& [name, tensor] : feeds) {
    call(api.CreateTensorWithDataAsOrtValue, runtime_.memory, const_cast<std::byte*>(tensor.bytes.data()),
         tensor.bytes.size(), tensor.shape.data(), tensor.shape.size(), kOnnxTypes[static_cast<int>(tensor.type)],
         &values[names.size()]);
    names.push_back(name);
  }
  const std::span results = std::span(values).last(wanted.size());
  call(api.Run, session_, nullptr, names.data(), values.data(), feeds.size(), wanted.data(), wanted.size(),
       results.data());
  std::vector<Tensor> tensors;
  for (ort::Value* result : results) tensors.push_back(copyOnnxValue(call, api, result));
  ranges::for_each(values, api.ReleaseValue);
  if (call.error) return Failure{path_ + " failed to run: " + *call.error};
  return tensors;
}

}  // namespace tfue
