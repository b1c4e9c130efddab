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

/// The agents of one StepLoop in a game: those of one named arena, or a crowd of alike agents that are each an arena
/// of their own. A crowd shares the loop only so that its data lies together in memory. Each of its agents keeps its
/// own time, seeds and failures.
///
///   start, then for ever: submit, run the batches, beforeTick, tick, afterTick.
class PolicyLoop {
 public:
  /// One binding for each of the roster's agents. `seed` gives the episodes' seeds as a trainer's would, and the noise.
  PolicyLoop(Roster roster, const std::vector<PolicyBinding>& bindings, StepTiming timing, std::uint64_t seed,
             const PolicyListener& listener);

  /// Begins the first episode of each arena that is new.
  void start();

  /// Adds the agents to their batches, where a decision is due and has not been asked for. Says whether any was.
  bool submit();

  /// Takes the decisions that were asked for, if the batches have run since. While one is late, the last action goes
  /// on.
  void beforeTick(bool haveBatchesRun);
  void afterTick(double delta);

  StepTiming timing() const { return timing_; }

  /// All its agents have failed or left.
  bool isOver() const { return present_ == 0; }

  /// For a named arena. The agent enters the episode that is under way, at the end of this step.
  void add(std::shared_ptr<Agent> agent, PolicyBinding binding);

  /// The roster is one agent that names no arena. A loop that is made from it is a crowd.
  static bool isAlone(const Roster& roster) {
    return roster.agents.size() == 1 && roster.agents[0].description.arena.empty();
  }

  /// It is a crowd, and not a full one.
  bool hasRoom() const;
  bool fits(const AgentDescription& agent, StepTiming timing) const;

  /// For a crowd that has room, and an agent that fits it. Call `start` next.
  void addAlone(RosterEntry agent, const PolicyBinding& binding, std::uint64_t seed);

  /// False if the agent is not here.
  bool remove(const Agent& agent, const Departure& departure = {});

  /// Frees the arenas of a crowd whose agents have left.
  void clearDesertedArenas();

  /// Lets `visit` change each agent's batch. Not while a decision has been asked for.
  void rebind(const std::function<void(const AgentDescription&, std::shared_ptr<PolicyBatch>&)>& visit);

 private:
  enum class Stage : std::uint8_t {
    New,
    Observed,  ///< Its decision has yet to be asked for.
    Deciding,
    Decided,  ///< The next tick is its step's first.
    Stepping,
    Finishing,  ///< Its step ends with this tick.
    Failed,
    Vacant,
  };

  /// Where one arena is in its step.
  struct ArenaClock {
    Stage stage = Stage::New;
    bool isTimeUp = false;
    std::uint32_t ticksDone = 0;
    double elapsed = 0;  ///< Game time since this step was due to begin.
  };

  /// Belongs to a row, so that a respawn keeps its memory, as it does in training.
  struct Member {
    std::shared_ptr<PolicyBatch> batch;
    SeededRandom random{0};
    std::vector<float> state;  ///< What its policy remembers of this episode.
    std::unique_ptr<EpisodeRecorder> recorder;
    std::size_t batchRow = 0;
    double totalReward = 0;
    std::uint32_t steps = 0;
    bool isSampled = false;
    bool hasDecided = false;
  };

  /// Calls `visit` with each unbroken range of arenas that are at this stage.
  template <typename Visit>
  void forEachRangeAt(Stage stage, Visit visit);

  /// Moves the arenas on, except those that have failed.
  void setStage(IndexRange arenas, Stage stage);

  void receive(IndexRange arenas);
  Status takeAction(const RosterEntry& agent, Member& member);
  Status recordDecision(const RosterEntry& agent, const Member& member);
  void readInputs(IndexRange arenas);
  void countTick(std::size_t arena, double delta);
  void checkStepEnd(std::size_t arena, double delta);
  void score(IndexRange arenas);
  double period() const { return timing_.ticks * timing_.delta; }

  void bind(std::size_t index, const PolicyBinding& binding);
  bool isDeserted(std::size_t arena) const { return isOver() || (isCrowd_ && !loop_.roster().agents[arena].isPresent); }
  void failIf(const Status& status, IndexRange arenas) {
    if (!status) fail(arenas, status.failure());
  }
  void fail(IndexRange arenas, const Failure& failure);
  static Failure blame(const RosterEntry& agent, const Failure& cause);

  std::vector<Member> members_;
  std::vector<ArenaClock> clocks_;
  std::size_t present_;
  std::size_t vacantArenas_ = 0;
  StepTiming timing_;
  bool isCrowd_;
  bool isRecorded_ = false;
  bool hasLeavers_ = false;  ///< Whose arenas have yet to be cleared.
  StepLoop loop_;
  const PolicyListener& listener_;
  SeededRandom streams_;
  std::map<std::shared_ptr<Agent>, PolicyBinding> newcomers_;
};

}  // namespace tfue
