#include "Core/Rl/EpisodeRecorder.h"

#include <utility>

namespace tfue {

EpisodeRecorder::~EpisodeRecorder() {
  if (episode_) static_cast<void>(recording_->stop(*episode_));
}

Status EpisodeRecorder::beforeDecision(const AgentGroup& group, std::size_t row) {
  if (episode_) return recording_->step(*episode_, action, std::exchange(reward_, 0.0F), group, row);
  const Result<std::uint64_t> episode = recording_->begin(group, row);
  if (!episode) return episode.failure();
  episode_ = *episode;
  return Done{};
}

Status EpisodeRecorder::afterStep(const AgentGroup& group, std::size_t row, std::optional<std::size_t> ending) {
  reward_ += group.rewards[row];
  if (!ending) return Done{};
  const float reward = std::exchange(reward_, 0.0F);
  if (!episode_) return Done{};
  return recording_->end(*std::exchange(episode_, std::nullopt), action, reward, group, row, *ending);
}

}  // namespace tfue
