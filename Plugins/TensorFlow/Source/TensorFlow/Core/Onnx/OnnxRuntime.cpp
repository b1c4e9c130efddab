#include "Core/Onnx/OnnxRuntime.h"

#include <cstdlib>
#include <cstring>

#include "Core/Platform/Library.h"
#include "Core/Platform/Win32.h"

namespace tfue {
namespace {

// Only this variable stops all telemetry. It is set as the module loads: later, other threads read the environment.
[[maybe_unused]] const int kOnnxTelemetrySwitch =
#if defined(_WIN32)
    _putenv_s("ORT_DISABLE_TELEMETRY", "1");
#else
    setenv("ORT_DISABLE_TELEMETRY", "1", 1);
#endif

// Read from the text, because asking for a version of the table that the library lacks makes it print an error.
unsigned long minorRelease(const char* release) {
  return std::strncmp(release, "1.", 2) == 0 ? std::strtoul(release + 2, nullptr, 10) : ort::kLaterApiVersion;
}

Result<OnnxRuntime> startOnnxRuntime(const std::string& path) {
  const Result<Library> library = Library::load(path);
  if (!library) return library.failure();
  const auto getBase = library->find<const ort::ApiBase*()>("OrtGetApiBase");
  if (getBase == nullptr) return Failure{path + " is some other library"};
  const void* const* table = getBase()->getTable(ort::kApiVersion);
  if (table == nullptr) return Failure{path + " is release " + getBase()->getRelease() + ", and 1.20 is the least"};

  OnnxRuntime runtime{path};
  ort::Api& api = runtime.api;
#define TFUE_READ_FUNCTION(place, name, ...) std::memcpy(&api.name, table + place, sizeof api.name);
  TFUE_ORT_FUNCTIONS(TFUE_READ_FUNCTION)
  if (minorRelease(getBase()->getRelease()) >= ort::kLaterApiVersion) {
    TFUE_ORT_LATER_FUNCTIONS(TFUE_READ_FUNCTION)
  }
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

Mutex& OnnxRuntime::registrationMutex() {
  static Mutex mutex;
  return mutex;
}

std::basic_string<ort::PathChar> toOnnxPath(const std::string& path) {
#if defined(_WIN32)
  return toWide(path);
#else
  return path;
#endif
}

std::string OnnxRuntime::takeText(char* text) const {
  if (text == nullptr) return "";
  std::string copy = text;
  OnnxCalls call(api);
  call(api.AllocatorFree, allocator, text);
  return copy;
}

void OnnxCalls::keep(ort::Error* result) {
  if (result == nullptr) return;
  error = api_.GetErrorMessage(result);
  api_.ReleaseStatus(result);
}

}  // namespace tfue
