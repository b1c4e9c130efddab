#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "Core/Link/Frame.h"
#include "Core/Rl/StepLoop.h"
#include "Core/Rl/TrainerSettings.h"

namespace tfue {

/// What a trainer needs from the game. Only `findAgents` must be set.
struct TrainerHost {
  /// The agents to train, in an order that is the same on every run. Asked when a trainer comes.
  std::function<AgentList()> findAgents;

  /// Seeds the engine's own random numbers, before a reset of the first arena with a seed.
  std::function<void(std::uint64_t)> seedEngine;

  std::function<void(const std::string&)> log;
};

/// Answers one trainer's requests, each with one reply or an Error. It knows nothing of sockets.
/// When it ends, the properties that the trainer set get their old values back.
class TrainerSession {
 public:
  /// The settings and the host must outlive the session.
  TrainerSession(const TrainerSettings& settings, const TrainerHost& host) : settings_(settings), host_(host) {}
  ~TrainerSession();

  /// Not while stepping. Appends the reply, unless the request begins a step.
  void handle(const Frame& request, std::vector<std::byte>& out);

  /// For the agents that begin or end play after `findAgents` was asked.
  void join(std::shared_ptr<Agent> agent);
  void leave(const Agent& agent, const Departure& departure);

  bool isStepping() const { return loop_ && loop_->isStepping(); }

  // Only while stepping. The step's last `afterTick` appends its reply.
  double delta() const { return loop_->timing().delta; }
  void beforeTick() { loop_->beforeTick(); }
  void afterTick(std::vector<std::byte>& out);

 private:
  /// A property that the trainer has set. A newcomer that takes the row gets it too.
  struct Override {
    std::vector<double> original;
    std::vector<double> wanted;
  };

  Status applyOverrides(std::size_t index);
  Status countIdleStep(bool isWait);
  Status answer(const Frame& request, std::vector<std::byte>& out);
  Status start(const Frame& request, std::vector<std::byte>& out);
  Status reset(const Frame& request, std::vector<std::byte>& out);
  Status step(const Frame& request);
  Status accessProperty(const Frame& request, std::vector<std::byte>& out);
  Status render(const Frame& request, std::vector<std::byte>& out);
  void replyWithState(std::vector<std::byte>& out);
  void replyWithError(const Failure& failure, std::vector<std::byte>& out) const;

  const TrainerSettings& settings_;
  const TrainerHost& host_;
  std::optional<StepLoop> loop_;
  std::map<std::pair<std::size_t, std::size_t>, Override> overrides_;  ///< By agent and property.
  std::uint32_t idleSteps_ = 0;
  Clock::time_point requestTime_;
  Clock::duration engineTime_{};
};

}  // namespace tfue
