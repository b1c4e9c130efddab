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
  void addReward(float reward) { outcome_.reward += reward; }
  void addTeamReward(float reward) { outcome_.teamReward += reward; }
  void end(Ending ending);
  void setMetric(const std::string& name, double value) { metrics_[name] = value; }
  void fail(Failure failure);

  /// Rewards the change in a running total, such as a score. The first total of an episode earns nothing.
  void followTotal(double total);

  /// Every observation must be set anew each time, so that none is stale. So must forbidden choices.
  Status writeObservations(ObservationWriter& out);
  void writeMask(std::span<std::uint8_t> allowed) const;
  void setAction(std::span<const float> values) { action_.assign(values.begin(), values.end()); }
  Outcome takeOutcome() { return std::exchange(outcome_, {}); }
  const Metrics& metrics() const { return metrics_; }

 private:
  struct Observation {
    std::vector<float> values;
    bool isSet = false;
  };

  std::optional<std::size_t> find(const std::vector<Field>& fields, const char* role, std::string_view name);

  std::vector<Field> observationFields_;
  std::vector<Field> actionFields_;
  std::vector<Observation> observations_;
  std::set<std::size_t> forbidden_;      ///< Entries of the mask, as nodes name them.
  std::set<std::size_t> lastForbidden_;  ///< Those of the last observation.
  std::vector<float> action_;
  std::optional<double> total_;
  Outcome outcome_;
  Metrics metrics_;
  std::optional<Failure> failure_;
  bool isDeclared_ = false;
};

}  // namespace tfue
