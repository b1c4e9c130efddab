#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "Core/Policy/PolicyBatch.h"
#include "Core/Rl/StepLoop.h"

namespace tfue {

/// What one agent made of one episode.
struct EpisodeScore {
  double totalReward = 0;
  std::uint32_t steps = 0;
  Metrics metrics;
};

/// Both are called on the game thread, and may add and remove agents.
struct PolicyListener {
  /// The agent has stopped, as have the others of its arena, and each gets this call.
  std::function<void(const Agent&, const Failure&)> onError;
  std::function<void(const RosterEntry&, const EpisodeScore&)> onEpisode;  ///< May be empty.
};

/// The network that drives one agent.
struct PolicyBinding {
  std::shared_ptr<PolicyBatch> batch;
  bool isSampled = false;
};

/// Agents that began together and reset together, on a StepLoop of their own, so that arenas come and go freely.
///
///   start, then for ever: submit, run the batches, beforeTick, tick, afterTick.
class PolicyArena {
 public:
  /// One binding for each of the roster's agents. `seed` gives the episodes' seeds as a trainer's would, and the noise.
  PolicyArena(Roster roster, const std::vector<PolicyBinding>& bindings, StepTiming timing, std::uint64_t seed,
              const PolicyListener& listener);

  void start();

  /// Adds the agents to their batches, if a decision is due and has not been asked for. Says whether it did.
  bool submit();

  /// Takes the decision that was asked for, if the batches have run since. While it is late, the last action goes on.
  void beforeTick(bool haveBatchesRun);
  void afterTick(double delta);

  /// It has failed, or all its agents have left.
  bool isOver() const { return present_ == 0; }

  /// False if the agent is not here.
  bool remove(const Agent& agent);

 private:
  struct Member {
    PolicyBinding binding;
    SeededRandom random;
    std::vector<float> state;  ///< What its policy remembers of this episode.
    std::size_t batchRow = 0;
    double totalReward = 0;
    std::uint32_t steps = 0;
    bool isPresent = true;
    bool hasDecided = false;
  };

  void receive();
  Failure explain(const Failure& refusal);
  void score();
  void fail(const Failure& failure);

  StepLoop loop_;
  std::vector<Member> members_;
  std::size_t present_;
  StepTiming timing_;
  bool isDeciding_ = false;
  bool hasStepped_ = false;
  double elapsed_ = 0;  ///< Game time since this step was due to begin.
  const PolicyListener& listener_;
};

}  // namespace tfue
