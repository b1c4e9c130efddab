#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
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
  void declare(std::vector<Field> observations, std::vector<Field> actions);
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
    std::vector<float> values;
    bool isSet = false;
  };

  std::optional<std::size_t> find(const std::vector<Field>& fields, const char* role, std::string_view name);

  std::span<float> actionField(std::vector<float>& values, std::string_view name);

  std::vector<Field> observationFields_;
  std::vector<Field> actionFields_;
  std::vector<Observation> observations_;
  std::set<std::size_t> forbidden_;      ///< Entries of the mask, as nodes name them.
  std::set<std::size_t> lastForbidden_;  ///< Those of the last observation.
  std::vector<float> action_;
  std::vector<float> chosen_;
  std::optional<double> total_;
  RewardAndEnding pending_;
  Metrics metrics_;
  std::optional<Failure> failure_;
  bool hasRequest_ = false;
  bool isDeclared_ = false;
};

}  // namespace tfue
