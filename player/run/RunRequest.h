#pragma once

#include <optional>
#include <string>
#include <vector>

#include "Core/Onnx/ModelRun.h"
#include "Core/Predictions/Boxes.h"
#include "Core/Predictions/Masks.h"

namespace tfue::player {

/// What `tfue run` asks for.
struct RunRequest {
  /// Also reads the inputs' files, and the labels.
  static Result<RunRequest> read(const std::string& folder);

  /// A sound becomes 16-bit integers for an input of that type, so this follows the model's loading.
  Status fitSounds(const OnnxModel& loaded);

  std::string library;
  std::string model;
  ModelOptions options;
  bool onlyDescribes = false;
  int timedRuns = 0;
  ModelInputs inputs;
  std::vector<std::size_t> sounds;  ///< Their places among the inputs.

  std::vector<std::string> labels;
  std::vector<std::string> decodedOutputs;  ///< By name. Empty leaves the choice to the decoder.
  int topCount = 0;
  bool appliesSoftmax = false;
  std::optional<BoxOptions> boxes;
  std::optional<MaskOptions> mask;
};

}  // namespace tfue::player
