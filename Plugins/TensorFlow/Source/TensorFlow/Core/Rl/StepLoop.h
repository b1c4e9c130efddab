#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "Core/Rl/IndexRange.h"
#include "Core/Rl/Roster.h"
#include "Core/Rl/SeededRandom.h"

namespace tfue {

/// The decision period.
struct StepTiming {
  std::uint32_t ticks = 4;
  double delta = 1.0 / 60;  ///< Seconds of game time in a tick.

  bool operator==(const StepTiming&) const = default;
};

Status validate(StepTiming timing);

/// When an arena whose agents have all ended starts again. The numbers are part of the protocol.
enum class AutoReset : std::uint8_t { SameStep, NextStep, Disabled };

// In place of an arena's seed.
inline constexpr std::int64_t kKeepSeed = -1;     ///< Reset it, going on with its random numbers.
inline constexpr std::int64_t kKeepEpisode = -2;  ///< Do not reset it.

/// How an agent leaves the game.
struct Departure {
  RewardAndEnding last;  ///< What it has earned since it was last asked.
  bool isLevelChange = false;
};

/// Calls the agents' hooks in order, for any source of actions: a trainer, or a policy in the engine.
///
///   reset, then for ever: fill each group's `actions`, beginStep, and while isStepping: beforeTick, tick, afterTick.
///
/// An episode belongs to a row, and outlasts the row's agent: while that is out of play or destroyed, the row goes on
/// getting its team's rewards, and a respawn takes it up again.
///
/// Without a FaultListener, an agent's failure ends every episode, so that nothing acts on a half-made step.
/// Game thread only.
class StepLoop {
 public:
  /// Called with the index of the roster's entry that a newcomer has taken, before any of its hooks but `describe`.
  using JoinListener = std::function<Status(std::size_t)>;

  /// Called with an agent's index and the cause of its failure. It must make the agent leave, and the others go on.
  using FaultListener = std::function<void(std::size_t, const Failure&)>;

  /// Arena i draws its episodes' seeds from `seed + i`, until a reset gives it another.
  StepLoop(Roster roster, std::uint64_t seed, JoinListener onJoined = {}, FaultListener onFault = {});
  StepLoop(const StepLoop&) = delete;
  StepLoop& operator=(const StepLoop&) = delete;
  ~StepLoop() { abandon(); }

  const Roster& roster() const { return roster_; }
  std::span<AgentGroup> groups() { return roster_.groups; }

  /// Resets every arena, or each as its entry says, and observes afresh. No time passes.
  /// An arena with no agent in it is reset when one comes.
  Status reset();
  Status reset(std::span<const std::int64_t> seeds);

  /// Checks the actions. If one is wrong nothing has changed, and the step can be tried again.
  /// With `isWait` it takes none: time passes, and whoever was to decide still is.
  Status beginStep(StepTiming timing, AutoReset autoReset, bool isWait = false);
  bool isStepping() const { return isStepping_; }
  const StepTiming& timing() const { return timing_; }

  /// Between two steps, it carries on the last one's actions.
  void beforeTick() { act(allArenas(), ticksDone_ == 0); }

  /// Once this has ended the step, the groups hold its results.
  Status afterTick();

  /// Its episode is under way or due to start, and none of its agents is to decide.
  bool isWaiting(std::size_t arena) const {
    return arenas_[arena].decidingAgents == 0 && (arenas_[arena].isRunning || arenas_[arena].isResetDue);
  }

  /// The agent takes a row at the end of the step, or in the next reset, which fails if there is none for it.
  /// A hook may call this.
  void join(std::shared_ptr<Agent> agent) { newcomers_.push_back(std::move(agent)); }

  /// The agent gets no more hooks, and the others go on. False if it is not here. A hook may call this.
  bool leave(const Agent& hooks, const Departure& departure = {});

  // The stages of a step, for a game whose ticks vary in length, and which keeps each arena's time itself:
  //
  //   start, then for ever: prepare the actions, openStep, and for each tick: act, tick, computeRewards.
  //   Once the step's time is up and areActionsOver: finishStep.
  //
  // They take all arenas, or any range of them in a crowd. That is a roster of one group with one agent in each arena,
  // where an agent's index is also that of its arena and of its row.

  IndexRange allArenas() const { return {0, arenas_.size()}; }
  IndexRange agentsOf(IndexRange arenas) const { return isAll(arenas) ? IndexRange{0, progress_.size()} : arenas; }
  IndexRange rowsOf(const AgentGroup& group, IndexRange arenas) const {
    return isAll(arenas) ? IndexRange{0, group.rows()} : arenas;
  }

  Status start(IndexRange arenas);
  void openStep(IndexRange arenas, AutoReset autoReset, bool isWait);
  void act(IndexRange arenas, bool isFirstTick);
  Status computeRewards(IndexRange arenas);
  Result<bool> areActionsOver(IndexRange arenas, std::uint32_t ticksDone);
  Status finishStep(IndexRange arenas);

  /// Gives an agent an arena of a crowd, which then has to `start`: a cleared one, or the one after the last.
  void seatAlone(std::size_t arena, RosterEntry agent, std::uint64_t seed);

  /// Forgets the episode and the agent of a crowd's arena, once that agent has left.
  void clearArena(std::size_t arena);

 private:
  enum class Phase : std::uint8_t {
    Idle,     ///< Its episode has ended, or the row is unused.
    Reserve,  ///< It has yet to come into play in this episode.
    Playing,  ///< Its episode is open, though it may be out of play now.
  };

  struct Progress {
    Phase phase = Phase::Idle;
    bool isActing = false;
    bool isRunning = false;
    std::uint32_t decisions = 0;
    Ending ending = Ending::None;
    std::optional<RewardAndEnding> unclaimed;  ///< What it had earned when it left.
    std::vector<float> heldAction;  ///< Of an agent that decides on demand, as each step overwrites its group's.
    Metrics metrics;
  };

  struct Arena {
    SeededRandom random{0};
    std::int32_t episodeSeed = 0;
    std::uint32_t steps = 0;
    std::uint32_t presentAgents = 0;
    std::uint32_t liveAgents = 0;  ///< Present, and not idle.
    std::uint32_t decidingAgents = 0;
    Ending ending = Ending::None;  ///< For all its agents.
    bool isRunning = false;
    bool isResetDue = false;
    bool isResetting = false;
    bool hasEndedAgent = false;
    bool hasAgentInPlay = false;
    bool hasLostLevel = false;
    bool hasPlayedLevel = false;  ///< It has made a step since its level was loaded.
    bool isReloading = false;     ///< Its level went in the episode's first step, and the episode awaits the next.
    bool resetLoadsLevel = false;

    bool mayBeOver() const { return isRunning && (liveAgents == 0 || hasEndedAgent || ending != Ending::None); }
  };

  bool isAll(IndexRange arenas) const { return arenas.size() == arenas_.size(); }
  std::span<Arena> statesOf(IndexRange arenas) { return std::span(arenas_).subspan(arenas.first, arenas.size()); }
  bool isActive(const RosterEntry& agent) const { return roster_.groups[agent.group].active[agent.row] != 0; }
  void setActive(const RosterEntry& agent, bool isDeciding);
  void clearResults(IndexRange arenas);
  void startUnusualAction(std::size_t index);  ///< In a wait, or on demand.
  Status shareAndEnd(IndexRange arenas);
  Status applyTimeLimits(IndexRange arenas);
  void collectEndings(IndexRange arenas);
  Status resetAndObserve(IndexRange arenas);
  bool resetArenas(IndexRange arenas);  ///< Those that are due. False if there is none.
  Status askForDecisions(IndexRange arenas);
  Status end(std::size_t index, bool isTerminated);
  Status observe(std::size_t index);
  Status blame(std::size_t index, const Failure& cause);  ///< Succeeds if the FaultListener has dealt with it.
  void release(std::size_t index);
  void abandon();

  // In StepLoopPresence.cpp.
  Status admitNewcomers();
  Status admit(const std::shared_ptr<Agent>& hooks);
  std::optional<std::size_t> findVacancy(const AgentDescription& newcomer) const;
  Status endDesertedArenas(IndexRange arenas);

  Roster roster_;
  std::vector<Progress> progress_;
  std::vector<Arena> arenas_;
  std::vector<float> teamRewards_;
  StepTiming timing_;
  AutoReset autoReset_ = AutoReset::SameStep;
  std::uint32_t ticksDone_ = 0;
  bool hasStarted_ = false;
  bool isStepping_ = false;
  bool isWait_ = false;
  AgentList newcomers_;
  JoinListener onJoined_;
  FaultListener onFault_;
};

}  // namespace tfue
