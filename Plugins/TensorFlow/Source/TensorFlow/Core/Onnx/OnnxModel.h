#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "Core/Onnx/DeviceChooser.h"

namespace tfue {

/// A value for one input, in the input's own type and shape. The caller owns all of it.
struct OnnxFeed {
  const char* name = nullptr;
  TensorView tensor;
};

/// A loaded .onnx file. Any thread may use it, and several at once.
class OnnxModel {
 public:
  /// Also fails if the file has a checksum from `tfue export`, and that is wrong.
  static Result<std::shared_ptr<const OnnxModel>> load(const OnnxRuntime& runtime, const std::string& path,
                                                       ModelOptions options = {});

  const std::string& path() const { return path_; }
  ModelOptions options() const { return chooser_->options(); }

  /// Without those that have a default value, though a run may feed them too, by name.
  const std::vector<OnnxPort>& inputs() const { return inputs_; }
  const std::vector<OnnxPort>& outputs() const { return outputs_; }
  std::optional<std::string> metadata(const char* key) const;

  /// The input that each value is for. One with no name takes the next input that no other names.
  Result<std::vector<const OnnxPort*>> matchInputs(std::span<const ModelValue> inputs) const;

  /// Converts each input as `toOnnxValue` does, and gives every output, in the model's order.
  Result<std::vector<ModelValue>> run(std::span<const ModelValue> inputs) const;

  /// With no conversion and no copy of an input. One tensor of numbers for each of `wanted`.
  Result<std::vector<Tensor>> run(std::span<const OnnxFeed> feeds, std::span<const char* const> wanted) const;

  /// See `DeviceChooser::report`.
  std::string deviceReport(Seconds timeout = Seconds(0)) const { return chooser_->report(timeout); }

 private:
  OnnxModel(const OnnxRuntime& runtime, std::string path) : runtime_(runtime), path_(std::move(path)) {}

  Result<std::vector<ModelValue>> runRequest(const OnnxRequest& request, std::size_t size, bool isBorrowed) const;

  const OnnxRuntime& runtime_;
  std::string path_;
  std::shared_ptr<const OnnxSession> session_;
  std::unique_ptr<DeviceChooser> chooser_;
  std::vector<OnnxPort> inputs_;
  std::vector<OnnxPort> inputsWithDefaults_;
  std::vector<OnnxPort> outputs_;
};

}  // namespace tfue
