#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "Core/Files/AppendFile.h"
#include "Core/Rl/StepLoop.h"

// docs/reference/recordings.md specifies the file, and tfue/rl/recordings.py reads it.

namespace tfue {

/// A file of episodes of agents with one policy name and the same fields. Steps are appended as they happen, and an
/// episode's end flushes the file, so a crash loses only the episodes in progress.
class Recording {
 public:
  /// Makes a new file in `folder`, for agents like this one.
  static Result<Recording> create(const std::string& folder, const AgentDescription& agent, StepTiming timing);

  bool isFor(const AgentDescription& agent, StepTiming timing) const;

  /// Writes the row's observation as the first of an episode, and returns the episode's number.
  Result<std::uint64_t> begin(const AgentGroup& group, std::size_t row);

  /// Writes an action, what it has earned, and the row's observation, at which the agent decides again.
  Status step(std::uint64_t episode, std::span<const float> action, float reward, const AgentGroup& group,
              std::size_t row);

  /// As `step`, for a row that the group's last step has ended. `ending` is its index among those.
  Status end(std::uint64_t episode, std::span<const float> action, float reward, const AgentGroup& group,
             std::size_t row, std::size_t ending);

  /// The episode is cut short at its last step, as when the play is stopped.
  Status stop(std::uint64_t episode);

 private:
  Recording(AppendFile file, std::string layout) : file_(std::move(file)), layout_(std::move(layout)) {}

  void addAction(std::span<const float> action, float reward);
  void addObservation(const AgentGroup& group, const std::vector<std::vector<std::byte>>& arrays, std::size_t row);
  void addMask(const AgentGroup& group, std::size_t row);
  Status finishFrame();

  AppendFile file_;
  std::string layout_;
  std::vector<std::byte> frame_;
  std::uint64_t episodes_ = 0;
};

}  // namespace tfue
