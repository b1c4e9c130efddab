#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "Core/Rl/AgentHooks.h"

namespace tfue {

/// Keeps what a Blueprint tells its agent by name, at any moment, until the hooks ask for it.
/// A node cannot return a Failure, so the first mistake is kept, and fails the next observation.
class AgentLedger {
 public:
  /// `observations` are those that nodes fill; `actions` are all of the agent's.
  void declare(const std::vector<Field>& observations, std::vector<Field> actions);
  void startEpisode();

  void setObservation(std::string_view name, std::span<const float> values);
  void forbidChoice(std::string_view action, std::int32_t choice, std::int32_t index);
  std::span<const float> action(std::string_view name);

  /// For an agent that chooses its own actions. The values hold until they are set again, or the episode ends.
  void chooseAction(std::string_view name, std::span<const float> values);
  void requestDecision() { hasRequest_ = true; }
  void addReward(float reward) { pending_.reward += reward; }
  void addTeamReward(float reward) { pending_.teamReward += reward; }
  void end(Ending ending);
  void setMetric(const std::string& name, double value) { metrics_[name] = value; }
  void fail(Failure failure);

  /// Rewards the change in a running total, such as a score. The first total of an episode earns nothing.
  void followTotal(double total);

  /// Every observation must be set anew each time, so that none is stale. So must forbidden choices.
  Status writeObservations(ObservationWriter& out);
  void writeMask(std::span<std::uint8_t> allowed) const;
  Status writeChosenAction(std::span<float> out);
  bool takeDecisionRequest() { return std::exchange(hasRequest_, false); }
  void setAction(std::span<const float> values) { action_.assign(values.begin(), values.end()); }
  RewardAndEnding takeReward() { return std::exchange(pending_, {}); }
  const Metrics& metrics() const { return metrics_; }

 private:
  struct Observation {
    std::string name;
    std::vector<float> values;
    bool isSet = false;
  };

  /// Null if there is none of that name, which is a mistake once the fields are declared.
  template <typename Named>
  Named* find(std::vector<Named>& items, const char* role, std::string_view name);

  std::span<float> actionField(std::vector<float>& values, std::string_view name);

  // What each step touches comes first, to share cache lines.
  RewardAndEnding pending_;
  std::vector<Observation> observations_;
  std::vector<float> action_;
  std::optional<Failure> failure_;
  std::vector<std::uint8_t> forbidden_;      ///< 1 for each entry of the mask that a node has named, up to the last.
  std::vector<std::uint8_t> lastForbidden_;  ///< Those of the last observation.
  std::vector<Field> actionFields_;
  std::vector<float> chosen_;
  std::optional<double> total_;
  Metrics metrics_;
  bool hasRequest_ = false;
  bool isDeclared_ = false;
};

}  // namespace tfue
