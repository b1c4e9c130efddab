#include "Core/Onnx/OnnxModel.h"

#include <utility>

#include "Core/Onnx/ModelChecksum.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

constexpr int kMostModelThreads = 256;

const OnnxPort* findPort(const std::vector<OnnxPort>& ports, const std::string& name) {
  const auto port = ranges::find(ports, name, &OnnxPort::name);
  return port != ports.end() ? &*port : nullptr;
}

Result<std::shared_ptr<const OnnxSession>> openSession(const OnnxRuntime& runtime, const std::string& path,
                                                       ModelOptions options) {
  if (options.threads < 0 || options.threads > kMostModelThreads) {
    return Failure{"A model runs on 1 to " + std::to_string(kMostModelThreads) +
                   " threads, or 0 for one on each core."};
  }
  const auto onGpu = options.device == Device::Gpu ? OnnxSession::openOnGpu(runtime, path, options.threads) : Failure{};
  if (onGpu) return onGpu;
  // Tried even where the GPU was asked for, to tell a damaged file from a fault of the GPU.
  const auto onCpu = OnnxSession::openOnCpu(runtime, path, options.threads);
  if (!onCpu) {
    return Failure{path + " is damaged, or is no model that ONNX Runtime can run: " + onCpu.failure().message};
  }
  if (options.device != Device::Gpu) return onCpu;
  return Failure{path + " cannot run on the GPU: " + onGpu.failure().message +
                 " Choose the device Auto to fall back to the CPU."};
}

}  // namespace

Result<std::shared_ptr<const OnnxModel>> OnnxModel::load(const OnnxRuntime& runtime, const std::string& path,
                                                         ModelOptions options) {
  if (const Status whole = validateModelChecksum(path); !whole) return whole.failure();
  const Result<std::shared_ptr<const OnnxSession>> session = openSession(runtime, path, options);
  if (!session) return session.failure();
  const std::shared_ptr<OnnxModel> model(new OnnxModel(runtime, path));
  model->session_ = *session;
  model->chooser_ = std::make_unique<DeviceChooser>(runtime, path, options, *session);
  OnnxCalls call(runtime.api);
  model->inputs_ = readPorts(call, runtime, (*session)->handle(), PortList::Inputs);
  model->inputsWithDefaults_ = readPorts(call, runtime, (*session)->handle(), PortList::InputsWithDefaults);
  model->outputs_ = readPorts(call, runtime, (*session)->handle(), PortList::Outputs);
  if (call.error) return Failure{path + " has an input or an output that cannot be read: " + *call.error};
  return std::shared_ptr<const OnnxModel>(model);
}

std::optional<std::string> OnnxModel::metadata(const char* key) const {
  const ort::Api& api = runtime_.api;
  OnnxCalls call(api);
  ort::ModelMetadata* entries = nullptr;
  char* value = nullptr;
  call(api.SessionGetModelMetadata, session_->handle(), &entries);
  call(api.ModelMetadataLookupCustomMetadataMap, entries, runtime_.allocator, key, &value);
  api.ReleaseModelMetadata(entries);
  if (value == nullptr) return std::nullopt;
  return runtime_.takeText(value);
}

Result<std::vector<const OnnxPort*>> OnnxModel::matchInputs(std::span<const ModelValue> inputs) const {
  std::vector<std::string> names;
  for (const ModelValue& input : inputs) names.push_back(input.name);
  const auto misfit = [&](const std::string& got) {
    return Failure{path_ + " got " + got + ", but takes " + describePorts(inputs_) + "."};
  };
  std::vector<const OnnxPort*> ports;
  auto next = inputs_.begin();
  for (const std::string& name : names) {
    if (name.empty()) {
      while (next != inputs_.end() && ranges::count(names, next->name) > 0) ++next;
      if (next == inputs_.end()) return misfit(std::to_string(names.size()) + " inputs");
      ports.push_back(&*next++);
      continue;
    }
    const OnnxPort* port = findPort(inputs_, name);
    ports.push_back(port != nullptr ? port : findPort(inputsWithDefaults_, name));
    if (ports.back() == nullptr) return misfit("an input named '" + name + "'");
    if (ranges::count(names, name) > 1) return Failure{path_ + " got the input '" + name + "' twice."};
  }
  for (const OnnxPort& port : inputs_) {
    if (!port.isOptional && ranges::count(ports, &port) == 0) return misfit("nothing for '" + port.name + "'");
  }
  return ports;
}

Result<std::vector<ModelValue>> OnnxModel::run(std::span<const ModelValue> inputs) const {
  const Result<std::vector<const OnnxPort*>> ports = matchInputs(inputs);
  if (!ports) return ports.failure();
  OnnxRequest request;
  std::size_t size = 0;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const OnnxPort& port = *(*ports)[index];
    if (port.isOptional && inputs[index].isAbsent()) continue;
    const Result<OnnxValue> value = toOnnxValue(runtime_, inputs[index], port);
    if (!value) return Failure{path_ + ": the input '" + port.name + "' " + value.failure().message};
    request.names.push_back(port.name);
    request.values.push_back(*value);
    size += inputs[index].count();
  }
  for (const OnnxPort& port : outputs_) request.wanted.push_back(port.name);
  return runRequest(request, size, false);
}

Result<std::vector<Tensor>> OnnxModel::run(std::span<const OnnxFeed> feeds, std::span<const char* const> wanted) const {
  const ort::Api& api = runtime_.api;
  OnnxCalls call(api);
  OnnxRequest request{.wanted = {wanted.begin(), wanted.end()}};
  std::size_t size = 0;
  for (const auto& [name, tensor] : feeds) {
    ort::Value* value = nullptr;
    call(api.CreateTensorWithDataAsOrtValue, runtime_.memory, const_cast<std::byte*>(tensor.bytes.data()),
         tensor.bytes.size(), tensor.shape.data(), tensor.shape.size(), onnxTypeOf(tensor.type).code, &value);
    request.names.emplace_back(name);
    request.values.push_back(ownOnnxValue(api, value));
    size += tensor.bytes.size() / elementSize(tensor.type);
  }
  if (call.error) return Failure{path_ + " failed to run: " + *call.error};
  Result<std::vector<ModelValue>> outputs = runRequest(request, size, true);
  if (!outputs) return outputs.failure();
  std::vector<Tensor> tensors;
  for (ModelValue& output : *outputs) {
    if (output.isText) return Failure{path_ + " gives text in its output '" + output.name + "'."};
    tensors.push_back(std::move(output.tensor));
  }
  return tensors;
}

Result<std::vector<ModelValue>> OnnxModel::runRequest(const OnnxRequest& request, std::size_t size,
                                                      bool isBorrowed) const {
  const Result<std::vector<OnnxValue>> values = chooser_->run(request, size, isBorrowed);
  if (!values) return Failure{path_ + " failed to run: " + values.failure().message};
  std::vector<ModelValue> outputs;
  for (const std::string& name : request.wanted) {
    Result<ModelValue> output = fromOnnxValue(runtime_, (*values)[outputs.size()].get());
    if (!output) return Failure{path_ + ": the output '" + name + "' cannot be read. " + output.failure().message};
    output->name = name;
    outputs.push_back(std::move(*output));
  }
  return outputs;
}

}  // namespace tfue
