#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "Core/Onnx/OnnxRuntime.h"
#include "Core/Values/Tensor.h"

namespace tfue {

/// An input or an output, as the model declares it.
struct OnnxPort {
  std::string name;
  std::optional<ElementType> type;  ///< Nothing for what is no tensor, or one of a type that the core lacks.
  Shape shape;                      ///< -1 where any extent will do.
};

/// For a message: `image [-1, 28, 28], label [-1]`.
std::string describePorts(std::span<const OnnxPort> ports);

/// A value for one input. The caller owns all of it.
struct OnnxFeed {
  const char* name = nullptr;
  TensorView tensor;
};

/// A loaded .onnx file. Any thread may use it, and several at once. A run uses only its caller's thread.
class OnnxModel {
 public:
  /// Also fails if the file has a checksum from `tfue export`, and that is wrong.
  static Result<std::shared_ptr<const OnnxModel>> load(const OnnxRuntime& runtime, const std::string& path);

  OnnxModel(const OnnxModel&) = delete;
  OnnxModel& operator=(const OnnxModel&) = delete;
  ~OnnxModel() { runtime_.api.ReleaseSession(session_); }

  const std::string& path() const { return path_; }

  /// Without those that have a default value, though a run may feed them too.
  const std::vector<OnnxPort>& inputs() const { return inputs_; }
  const std::vector<OnnxPort>& outputs() const { return outputs_; }
  std::optional<std::string> metadata(const char* key) const;

  /// One tensor for each of `wanted`.
  Result<std::vector<Tensor>> run(std::span<const OnnxFeed> feeds, std::span<const char* const> wanted) const;

 private:
  OnnxModel(const OnnxRuntime& runtime, std::string path) : runtime_(runtime), path_(std::move(path)) {}

  const OnnxRuntime& runtime_;
  std::string path_;
  ort::Session* session_ = nullptr;
  std::vector<OnnxPort> inputs_;
  std::vector<OnnxPort> outputs_;
};

}  // namespace tfue
