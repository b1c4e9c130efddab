#pragma once

#include <optional>
#include <string>
#include <utility>

#include "Core/Onnx/OnnxApi.h"
#include "Core/Platform/Mutex.h"
#include "Core/Values/Result.h"

namespace tfue {

/// ONNX Runtime's own library, with its telemetry off. It stays loaded until the process ends.
struct OnnxRuntime {
  /// Any thread. Once one has loaded, later calls return that one, whatever their path.
  static Result<const OnnxRuntime*> load(const std::string& path);

  /// A provider must not be registered while a session is being opened, so both hold this.
  static Mutex& registrationMutex();

  /// Copies a text that the library has made with `allocator`, and frees it.
  std::string takeText(char* text) const;

  std::string libraryPath;
  ort::Api api;
  ort::Env* environment = nullptr;
  ort::Allocator* allocator = nullptr;
  ort::MemoryInfo* memory = nullptr;
};

std::basic_string<ort::PathChar> toOnnxPath(const std::string& path);

/// Makes a series of calls, and skips all after the first that fails.
class OnnxCalls {
 public:
  explicit OnnxCalls(const ort::Api& api) : api_(api) {}

  template <typename Function, typename... Arguments>
  void operator()(Function* function, Arguments... arguments) {
    if (!error) keep(function(arguments...));
  }

  std::optional<std::string> error;  ///< In ONNX Runtime's words.

 private:
  void keep(ort::Error* result);

  const ort::Api& api_;
};

}  // namespace tfue
