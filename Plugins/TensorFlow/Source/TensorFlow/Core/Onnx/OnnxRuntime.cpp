#include "Core/Onnx/OnnxRuntime.h"

#include <cstdlib>
#include <cstring>

#include "Core/Platform/Library.h"
#include "Core/Platform/Mutex.h"

namespace tfue {
namespace {

// Only this variable stops all telemetry. It is set as the module loads: later, other threads read the environment.
[[maybe_unused]] const int kOnnxTelemetrySwitch =
#if defined(_WIN32)
    _putenv_s("ORT_DISABLE_TELEMETRY", "1");
#else
    setenv("ORT_DISABLE_TELEMETRY", "1", 1);
#endif

Result<OnnxRuntime> startOnnxRuntime(const std::string& path) {
  const Result<Library> library = Library::load(path);
  if (!library) return library.failure();
  const auto getBase = library->find<const ort::ApiBase*()>("OrtGetApiBase");
  if (getBase == nullptr) return Failure{path + " is some other library"};
  const void* const* table = getBase()->getTable(ort::kApiVersion);
  if (table == nullptr) return Failure{path + " is release " + getBase()->getRelease() + ", and 1.20 is the least"};

  OnnxRuntime runtime;
  ort::Api& api = runtime.api;
#define TFUE_READ_FUNCTION(place, name, ...) std::memcpy(&api.name, table + place, sizeof api.name);
  TFUE_ORT_FUNCTIONS(TFUE_READ_FUNCTION)
#undef TFUE_READ_FUNCTION

  OnnxCalls call(api);
  call(api.CreateEnv, ort::LogLevel::Fatal, "tfue", &runtime.environment);
  call(api.DisableTelemetryEvents, runtime.environment);
  call(api.GetAllocatorWithDefaultOptions, &runtime.allocator);
  call(api.CreateCpuMemoryInfo, ort::AllocatorType::Device, ort::MemoryType::Default, &runtime.memory);
  if (call.error) return Failure{*call.error};
  return runtime;
}

}  // namespace

Result<const OnnxRuntime*> OnnxRuntime::load(const std::string& path) {
  static Mutex mutex;
  static OnnxRuntime loaded;
  const std::lock_guard lock(mutex);
  if (loaded.environment == nullptr) {
    const Result<OnnxRuntime> started = startOnnxRuntime(path);
    if (!started) return Failure{"Cannot load ONNX Runtime: " + started.failure().message + "."};
    loaded = *started;
  }
  return &loaded;
}

void OnnxCalls::keep(ort::Error* result) {
  if (result == nullptr) return;
  error = api_.GetErrorMessage(result);
  api_.ReleaseStatus(result);
}

}  // namespace tfue
