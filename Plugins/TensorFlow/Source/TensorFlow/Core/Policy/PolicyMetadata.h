#pragma once

#include <string>
#include <vector>

#include "Core/Policy/PolicyFile.h"

namespace tfue {

struct PolicyMetadata {
  StepTiming timing;
  std::vector<PolicyLayout> layouts;
};

/// Reads the value of `tfue.layout`. The Failure is a clause about the file.
Result<PolicyMetadata> readPolicyMetadata(const std::string& text);

}  // namespace tfue
