#pragma once

#include <string>

#include "Core/Values/Result.h"

namespace tfue {

/// Fails if the file cannot be read, or if it has the checksum that docs/reference/policy-format.md describes and that
/// is wrong. ONNX has none of its own, so a model with damaged weights would load and run.
Status validateModelChecksum(const std::string& path);

}  // namespace tfue
