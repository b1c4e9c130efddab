#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "Core/Policy/PolicyBatch.h"
#include "Core/Rl/EpisodeRecorder.h"
#include "Core/Rl/StepLoop.h"

namespace tfue {

/// What one agent made of one episode.
struct EpisodeScore {
  double totalReward = 0;
  std::uint32_t steps = 0;
  Metrics metrics;
};

/// All are called on the game thread. The first two may add and remove agents.
struct PolicyListener {
  /// The agent has stopped, as have the others of its arena, and each gets this call.
  std::function<void(const Agent&, const Failure&)> onError;
  std::function<void(const RosterEntry&, const EpisodeScore&)> onEpisode;  ///< May be empty.

  /// A policy file has changed: its agents now run the new one, or with a failure the old one still. May be empty.
  std::function<void(const std::string& path, const Status&)> onReload;
};

/// What drives one agent, and where it is recorded.
struct PolicyBinding {
  std::shared_ptr<PolicyBatch> batch;  ///< Null: the agent chooses its own actions.
  bool isSampled = false;
  std::shared_ptr<Recording> recording;  ///< May be null.
};

/// Agents that reset together, on a StepLoop of their own, so that arenas come and go freely.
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

  /// The agent enters the episode that is under way, at the end of this step.
  void add(std::shared_ptr<Agent> agent, PolicyBinding binding);

  /// False if the agent is not here.
  bool remove(const Agent& agent, const Departure& departure = {});

  /// Lets `visit` change each agent's batch. Not while a decision has been asked for.
  void rebind(const std::function<void(const AgentDescription&, std::shared_ptr<PolicyBatch>&)>& visit);

  StepTiming timing() const { return timing_; }

 private:
  /// Belongs to a row, so that a respawn keeps its memory, as it does in training.
  struct Member {
    std::shared_ptr<PolicyBatch> batch;
    SeededRandom random;
    std::vector<float> state;  ///< What its policy remembers of this episode.
    std::unique_ptr<EpisodeRecorder> recorder;
    std::size_t batchRow = 0;
    double totalReward = 0;
    std::uint32_t steps = 0;
    bool isSampled = false;
    bool hasDecided = false;
  };

  void bind(std::size_t index, const PolicyBinding& binding);
  Status receive();
  Status takeAction(const RosterEntry& agent, Member& member);
  Failure explain(const Failure& refusal);
  void readInputs();
  Status score();
  void fail(const Failure& failure);

  std::vector<Member> members_;
  std::size_t present_;
  StepTiming timing_;
  bool isDeciding_ = false;
  bool hasStepped_ = false;
  bool isRecorded_ = false;
  double elapsed_ = 0;  ///< Game time since this step was due to begin.
  StepLoop loop_;
  const PolicyListener& listener_;
  SeededRandom streams_;
  std::map<std::shared_ptr<Agent>, PolicyBinding> newcomers_;
};

}  // namespace tfue
