#pragma once

#include <span>
#include <string>

namespace tfue::player {

/// `tfue-player run FOLDER`: runs an ONNX model as the nodes do. The folder holds request.json and the files that it
/// names, and gets answer.json and a file for each output. tfue/model_runs/running.py is the other side.
/// Returns the exit status.
int runOnnxModel(std::span<const std::string> arguments);

}  // namespace tfue::player
