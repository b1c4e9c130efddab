#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "Core/Rl/Roster.h"
#include "Core/Rl/SeededRandom.h"

namespace tfue {

/// The decision period.
struct StepTiming {
  std::uint32_t ticks = 4;
  double delta = 1.0 / 60;  ///< Seconds of game time in a tick.
};

/// When an arena whose agents have all ended starts again. The numbers are part of the protocol.
enum class AutoReset : std::uint8_t { SameStep, NextStep, Disabled };

// In place of an arena's seed.
inline constexpr std::int64_t kKeepSeed = -1;     ///< Reset it, going on with its random numbers.
inline constexpr std::int64_t kKeepEpisode = -2;  ///< Do not reset it.

/// Calls the agents' hooks in order, for any source of actions: a trainer, or a policy in the engine.
///
///   reset, then for ever: fill each group's `actions`, beginStep, and while isStepping: beforeTick, tick, afterTick.
///
/// A failure of an agent ends every episode, so that nothing acts on a half-made step. Game thread only.
class StepLoop {
 public:
  /// Arena i draws its episodes' seeds from `seed + i`, until a reset gives it another.
  StepLoop(Roster roster, std::uint64_t seed);
  StepLoop(const StepLoop&) = delete;
  StepLoop& operator=(const StepLoop&) = delete;
  ~StepLoop() { abandon(); }

  const Roster& roster() const { return roster_; }
  std::span<AgentGroup> groups() { return roster_.groups; }

  /// Resets every arena, or each as its entry says, and observes afresh. No time passes.
  Status reset();
  Status reset(std::span<const std::int64_t> seeds);

  /// Checks the actions. If one is wrong nothing has changed, and the step can be tried again.
  Status beginStep(StepTiming timing, AutoReset autoReset);
  bool isStepping() const { return isStepping_; }
  const StepTiming& timing() const { return timing_; }

  /// Between two steps, it carries on the last one's actions.
  void beforeTick();

  /// Once this has ended the step, the groups hold its results.
  Status afterTick() { return afterTick(ticksDone_ + 1 >= timing_.ticks); }

  /// For a game whose ticks vary in length: the caller says whether the step's time is up.
  Status afterTick(bool isDue);

  /// Takes one of the roster's agents out for good, and lets the others go on. A hook may call this.
  void remove(std::size_t index);

 private:
  struct Progress {
    bool isActing = false;
    bool isRunning = false;
    bool isRemoved = false;
    std::uint32_t steps = 0;
    Ending ending = Ending::None;
    Metrics metrics;
  };

  struct Arena {
    SeededRandom random;
    std::size_t activeAgents = 0;
    bool isCalledOff = false;
    bool isResetDue = false;
    std::int32_t episodeSeed = 0;
  };

  bool isActive(const RosterEntry& agent) const { return roster_.groups[agent.group].active[agent.row] != 0; }
  void clearResults();
  Status judge();
  Status shareAndEnd();
  Result<bool> areActionsOver();
  Status finishStep();
  void collectEndings();
  Status resetAndObserve();
  Status end(std::size_t index, bool isTerminated);
  Status observe(const RosterEntry& agent);
  void release(std::size_t index);
  void abandon();

  Roster roster_;
  std::vector<Progress> progress_;
  std::vector<Arena> arenas_;
  std::vector<float> teamRewards_;
  StepTiming timing_;
  AutoReset autoReset_ = AutoReset::SameStep;
  std::uint32_t ticksDone_ = 0;
  bool hasStarted_ = false;
  bool isStepping_ = false;
};

}  // namespace tfue
