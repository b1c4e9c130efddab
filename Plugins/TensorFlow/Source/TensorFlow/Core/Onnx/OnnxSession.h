#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "Core/Onnx/OnnxValues.h"

namespace tfue {

/// Named inputs, and the names of the outputs that are wanted.
struct OnnxRequest {
  std::vector<std::string> names;
  std::vector<OnnxValue> values;
  std::vector<std::string> wanted;
};

/// A model on one device. Any thread may run it. Failures are in ONNX Runtime's words.
class OnnxSession {
 public:
  /// `threads` is how many cores a run may use, and 0 is all.
  static Result<std::shared_ptr<const OnnxSession>> openOnCpu(const OnnxRuntime& runtime, const std::string& path,
                                                              int threads);

  /// Through the WebGPU provider. Operators that it lacks run on the CPU. All that use the GPU take turns.
  static Result<std::shared_ptr<const OnnxSession>> openOnGpu(const OnnxRuntime& runtime, const std::string& path,
                                                              int threads);

  OnnxSession(const OnnxSession&) = delete;
  OnnxSession& operator=(const OnnxSession&) = delete;
  ~OnnxSession();

  ort::Session* handle() const { return session_; }

  /// One value for each that is wanted.
  Result<std::vector<OnnxValue>> run(const OnnxRequest& request) const;

 private:
  OnnxSession(const ort::Api& api, bool isOnGpu) : api_(api), isOnGpu_(isOnGpu) {}

  static Result<std::shared_ptr<const OnnxSession>> open(const OnnxRuntime& runtime, const std::string& path,
                                                         int threads, const ort::EpDevice* gpu);

  const ort::Api& api_;
  const bool isOnGpu_;
  ort::Session* session_ = nullptr;
};

/// Loads the WebGPU provider, once, from beside the runtime's library or its package. Fails with the reason why there
/// is no GPU to use.
Result<const ort::EpDevice*> findGpu(const OnnxRuntime& runtime);

}  // namespace tfue
