#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "Core/Rl/Recording.h"

namespace tfue {

/// Follows one row of a group, and writes a step of a recording for each of its decisions.
class EpisodeRecorder {
 public:
  explicit EpisodeRecorder(std::shared_ptr<Recording> recording) : recording_(std::move(recording)) {}
  EpisodeRecorder(const EpisodeRecorder&) = delete;
  EpisodeRecorder& operator=(const EpisodeRecorder&) = delete;

  /// Keeps the episode in progress, up to its last observation.
  ~EpisodeRecorder();

  const std::shared_ptr<Recording>& recording() const { return recording_; }

  /// The row is about to decide on its observation.
  Status beforeDecision(const AgentGroup& group, std::size_t row);

  /// The action of that decision, which a player's input may still add to.
  std::vector<float> action;

  /// After each step. `ending` is the row's index among the group's endings, if the step has ended it.
  Status afterStep(const AgentGroup& group, std::size_t row, std::optional<std::size_t> ending);

 private:
  std::shared_ptr<Recording> recording_;
  std::optional<std::uint64_t> episode_;
  float reward_ = 0;  ///< Since its last decision.
};

}  // namespace tfue
