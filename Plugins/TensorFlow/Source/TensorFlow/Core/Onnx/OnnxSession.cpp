#include "Core/Onnx/OnnxSession.h"

#include <cstring>

#include "Core/Files/FileReader.h"
#include "Core/Platform/Mutex.h"

namespace tfue {
namespace {

#if defined(_WIN32)
constexpr const char* kWebGpuLibrary = "onnxruntime_providers_webgpu.dll";
#elif defined(__APPLE__)
constexpr const char* kWebGpuLibrary = "libonnxruntime_providers_webgpu.dylib";
#else
constexpr const char* kWebGpuLibrary = "libonnxruntime_providers_webgpu.so";
#endif

/// The provider has one device for the whole process, which two threads must not use at once.
Mutex& gpuMutex() {
  static Mutex mutex;
  return mutex;
}

std::string parentFolder(const std::string& path) {
  return path.substr(0, path.find_last_of("/\\"));
}

/// A packaged game has both libraries in one folder, and Python has them in two packages.
std::optional<std::string> findWebGpuLibrary(const std::string& runtimePath) {
  const std::string folder = parentFolder(runtimePath);
  for (const std::string& place : {folder, parentFolder(parentFolder(folder)) + "/onnxruntime_ep_webgpu"}) {
    if (const std::string path = place + "/" + kWebGpuLibrary; readFileStart(path, 0)) return path;
  }
  return std::nullopt;
}

Result<const ort::EpDevice*> registerWebGpu(const OnnxRuntime& runtime, const std::string& path) {
  const ort::Api& api = runtime.api;
  if (api.GetEpDevices == nullptr) return Failure{"the GPU needs onnxruntime 1.24.4 or later."};
  OnnxCalls call(api);
  const ort::EpDevice* const* devices = nullptr;
  std::size_t count = 0;
  call(api.RegisterExecutionProviderLibrary, runtime.environment, "webgpu", toOnnxPath(path).c_str());
  call(api.GetEpDevices, runtime.environment, &devices, &count);
  if (call.error) return Failure{"the WebGPU provider does not load: " + *call.error};
  for (const ort::EpDevice* device : std::span(devices, count)) {
    if (std::strcmp(api.EpDevice_EpName(device), "WebGpuExecutionProvider") == 0) return device;
  }
  return Failure{"this machine has no GPU that WebGPU can use."};
}

std::vector<const char*> pointersTo(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers;
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  return pointers;
}

}  // namespace

Result<const ort::EpDevice*> findGpu(const OnnxRuntime& runtime) {
  static std::optional<Result<const ort::EpDevice*>> gpu;
  const std::lock_guard lock(OnnxRuntime::registrationMutex());
  if (gpu) return *gpu;
  const std::optional<std::string> path = findWebGpuLibrary(runtime.libraryPath);
  if (!path) return Failure{"the GPU needs the package onnxruntime-ep-webgpu."};  // It may yet be installed.
  return gpu.emplace(registerWebGpu(runtime, *path));
}

Result<std::shared_ptr<const OnnxSession>> OnnxSession::openOnCpu(const OnnxRuntime& runtime, const std::string& path,
                                                                  int threads) {
  const std::lock_guard lock(OnnxRuntime::registrationMutex());
  return open(runtime, path, threads, nullptr);
}

Result<std::shared_ptr<const OnnxSession>> OnnxSession::openOnGpu(const OnnxRuntime& runtime, const std::string& path,
                                                                  int threads) {
  const Result<const ort::EpDevice*> gpu = findGpu(runtime);
  if (!gpu) return gpu.failure();
  const std::lock_guard lock(gpuMutex());
  return open(runtime, path, threads, *gpu);
}

Result<std::shared_ptr<const OnnxSession>> OnnxSession::open(const OnnxRuntime& runtime, const std::string& path,
                                                             int threads, const ort::EpDevice* gpu) {
  const ort::Api& api = runtime.api;
  OnnxCalls call(api);
  ort::SessionOptions* options = nullptr;
  ort::Session* handle = nullptr;
  call(api.CreateSessionOptions, &options);
  call(api.SetIntraOpNumThreads, options, threads);
  // Between runs, the cores are the game's.
  call(api.AddSessionConfigEntry, options, "session.force_spinning_stop", "1");
  if (gpu != nullptr) {
    call(api.SessionOptionsAppendExecutionProvider_V2, options, runtime.environment, &gpu, std::size_t{1}, nullptr,
         nullptr, std::size_t{0});
  }
  call(api.CreateSession, runtime.environment, toOnnxPath(path).c_str(), options, &handle);
  api.ReleaseSessionOptions(options);
  if (call.error) return Failure{*call.error};
  const std::shared_ptr<OnnxSession> session(new OnnxSession(api, gpu != nullptr));
  session->session_ = handle;
  return std::shared_ptr<const OnnxSession>(session);
}

OnnxSession::~OnnxSession() {
  std::unique_lock lock(gpuMutex(), std::defer_lock);
  if (isOnGpu_) lock.lock();
  api_.ReleaseSession(session_);
}

Result<std::vector<OnnxValue>> OnnxSession::run(const OnnxRequest& request) const {
  std::vector<const ort::Value*> inputs;
  for (const OnnxValue& value : request.values) inputs.push_back(value.get());
  std::vector<ort::Value*> made(request.wanted.size());
  std::unique_lock lock(gpuMutex(), std::defer_lock);
  if (isOnGpu_) lock.lock();
  OnnxCalls call(api_);
  call(api_.Run, session_, nullptr, pointersTo(request.names).data(), inputs.data(), inputs.size(),
       pointersTo(request.wanted).data(), made.size(), made.data());
  std::vector<OnnxValue> outputs;
  for (ort::Value* value : made) outputs.push_back(ownOnnxValue(api_, value));
  if (call.error) return Failure{*call.error};
  return outputs;
}

}  // namespace tfue
