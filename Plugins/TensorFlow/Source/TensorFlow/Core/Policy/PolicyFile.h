#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "Core/Onnx/OnnxModel.h"
#include "Core/Rl/StepLoop.h"

namespace tfue {

/// What one network of a policy file takes and gives. docs/reference/policy-format.md describes the file.
struct PolicyLayout {
  std::string name;
  std::string prefix;               ///< Before the names of its inputs and its output.
  std::vector<std::string> groups;  ///< The policy names of the agents that it was trained on.
  std::string agent;                ///< If it was trained on agents of one name only.
  std::vector<Field> observations;
  std::vector<Field> actions;
  bool hasMask = false;
  std::size_t normals = 0;  ///< A row of its noise has this many standard normals, then the Gumbels.
  std::size_t gumbels = 0;
  std::size_t stateSize = 0;  ///< The floats that each agent carries from one decision to the next.
  bool isPlain = false;       ///< The file describes nothing, and takes all observations as one row of floats.

  bool operator==(const PolicyLayout&) const = default;
};

/// A model from `tfue export`, or any with one input `obs` and an output `actions`.
class PolicyFile {
 public:
  static Result<PolicyFile> read(std::shared_ptr<const OnnxModel> model);

  /// The network for this agent. Fails, naming the difference, if none fits it and its decision period.
  Result<PolicyLayout> layoutFor(const AgentDescription& agent, StepTiming timing) const;

 private:
  Result<PolicyLayout> describedLayout(const AgentDescription& agent, StepTiming timing) const;
  Result<PolicyLayout> plainLayout(const AgentDescription& agent) const;

  std::shared_ptr<const OnnxModel> model_;
  std::vector<PolicyLayout> layouts_;  ///< Empty for a plain model.
  StepTiming timing_;                  ///< No ticks if it was trained on a game that has no fixed period.
};

/// How many values these fields hold.
std::size_t totalSize(const std::vector<Field>& fields);

}  // namespace tfue
