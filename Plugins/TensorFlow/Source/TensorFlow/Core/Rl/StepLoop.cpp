#include "Core/Rl/StepLoop.h"

#include <algorithm>
#include <utility>

#include "Core/Values/Floats.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

constexpr std::uint32_t kMaxTicksPerStep = 100'000;

}  // namespace

Status validate(StepTiming timing) {
  const bool hasDelta = isFinite(static_cast<float>(timing.delta)) && timing.delta > 0;
  if (timing.ticks >= 1 && timing.ticks <= kMaxTicksPerStep && hasDelta) return Done{};
  return Failure{"A step needs from 1 to " + std::to_string(kMaxTicksPerStep) + " ticks and a delta above 0."};
}

StepLoop::StepLoop(Roster roster, std::uint64_t seed, JoinListener onJoined, FaultListener onFault)
    : roster_(std::move(roster)),
      progress_(roster_.agents.size()),
      teamRewards_(roster_.teamCount),
      onJoined_(std::move(onJoined)),
      onFault_(std::move(onFault)) {
  for (std::size_t arena = 0; arena < roster_.arenaCount; ++arena) arenas_.push_back({SeededRandom(seed + arena)});
  for (const RosterEntry& agent : roster_.agents) arenas_[agent.arena].presentAgents += agent.isPresent ? 1 : 0;
}

Status StepLoop::reset() {
  return reset(std::vector(arenas_.size(), kKeepSeed));
}

Status StepLoop::reset(std::span<const std::int64_t> seeds) {
  if (seeds.size() != arenas_.size()) return Failure{"A reset needs an entry for each arena."};
  if (!hasStarted_ && ranges::count(seeds, kKeepEpisode) > 0) return Failure{"Reset every arena first."};
  for (std::size_t arena = 0; arena < arenas_.size(); ++arena) {
    if (seeds[arena] >= 0) arenas_[arena].random = SeededRandom(static_cast<std::uint64_t>(seeds[arena]));
    if (seeds[arena] != kKeepEpisode) arenas_[arena].isResetDue = true;
  }
  for (std::size_t index = 0; index < progress_.size(); ++index) {
    const RosterEntry& agent = roster_.agents[index];
    if (!agent.decidesOnDemand) release(index);
    if (seeds[agent.arena] == kKeepEpisode) continue;
    release(index);
    setActive(agent, false);
    progress_[index].phase = Phase::Idle;
    Arena& arena = arenas_[agent.arena];
    arena.liveAgents = 0;
    arena.isRunning = arena.isReloading = false;
  }
  isStepping_ = false;
  isWait_ = true;  // In the other arenas, whoever was to decide still is.
  clearResults(allArenas());
  Status status = admitNewcomers();
  if (status) status = resetAndObserve(allArenas());
  hasStarted_ = static_cast<bool>(status);
  return status;
}

Status StepLoop::beginStep(StepTiming timing, AutoReset autoReset, bool isWait) {
  if (!hasStarted_) return Failure{"Reset before the first step, and after an agent's error."};
  if (const Status valid = validate(timing); !valid) return valid;
  for (const RosterEntry& agent : roster_.agents) {
    if (isWait || !isActive(agent)) continue;
    const Status prepared = roster_.groups[agent.group].prepareAction(agent.row);
    if (!prepared) return agent.blame(prepared.failure());
  }
  openStep(allArenas(), autoReset, isWait);
  timing_ = timing;
  ticksDone_ = 0;
  isStepping_ = true;
  return Done{};
}

Status StepLoop::afterTick() {
  const auto fail = [this](const Failure& failure) {
    abandon();
    return failure;
  };
  ++ticksDone_;
  if (const Status rewarded = computeRewards(allArenas()); !rewarded) return fail(rewarded.failure());
  if (ticksDone_ < timing_.ticks) return Done{};
  const Result<bool> areOver = areActionsOver(allArenas(), ticksDone_);
  if (!areOver) return fail(areOver.failure());
  if (!*areOver) return Done{};
  isStepping_ = false;
  if (const Status finished = finishStep(allArenas()); !finished) return fail(finished.failure());
  return Done{};
}

Status StepLoop::start(IndexRange arenas) {
  for (Arena& arena : statesOf(arenas)) arena.isResetDue = true;
  return resetAndObserve(arenas);
}

void StepLoop::openStep(IndexRange arenas, AutoReset autoReset, bool isWait) {
  if (autoReset != AutoReset::Disabled) {
    for (Arena& arena : statesOf(arenas)) {
      if (!arena.isRunning) arena.isResetDue = true;
    }
  }
  clearResults(arenas);
  autoReset_ = autoReset;
  isWait_ = isWait;
}

void StepLoop::act(IndexRange arenas, bool isFirstTick) {
  for (const std::size_t index : agentsOf(arenas)) {
    const RosterEntry& agent = roster_.agents[index];
    const bool isNew = isFirstTick && isActive(agent);
    if (isNew && (isWait_ || agent.decidesOnDemand)) {
      startUnusualAction(index);
    } else if (isNew) {
      progress_[index].isActing = true;
    }
    if (!progress_[index].isActing) continue;
    agent.hooks->act(
        agent.decidesOnDemand ? progress_[index].heldAction : roster_.groups[agent.group].action(agent.row), isNew);
  }
}

void StepLoop::startUnusualAction(std::size_t index) {
  if (isWait_) return release(index);
  const RosterEntry& agent = roster_.agents[index];
  Progress& progress = progress_[index];
  progress.isActing = true;
  const std::span<const float> action = roster_.groups[agent.group].action(agent.row);
  progress.heldAction.assign(action.begin(), action.end());
  ++progress.decisions;
}

void StepLoop::setActive(const RosterEntry& agent, bool isDeciding) {
  std::uint8_t& active = roster_.groups[agent.group].active[agent.row];
  if ((active != 0) == isDeciding) return;
  active = isDeciding ? 1 : 0;
  std::uint32_t& count = arenas_[agent.arena].decidingAgents;
  count = isDeciding ? count + 1 : count - 1;
}

void StepLoop::clearResults(IndexRange arenas) {
  for (AgentGroup& group : roster_.groups) group.clearResults(rowsOf(group, arenas));
}

Status StepLoop::computeRewards(IndexRange arenas) {
  bool isEventful = false;
  for (const std::size_t index : agentsOf(arenas)) {
    const RosterEntry& agent = roster_.agents[index];
    Progress& progress = progress_[index];
    if (progress.phase == Phase::Idle) continue;
    RewardAndEnding tick = agent.isPresent ? agent.hooks->computeReward() : RewardAndEnding{};
    // It may have left in that hook, or have left and respawned since it was last asked.
    if (progress.unclaimed) tick = sumOf(tick, *std::exchange(progress.unclaimed, std::nullopt));
    if (const float sum = tick.reward + tick.teamReward; !isFinite(sum)) {
      if (const Status blamed = blame(index, {"its reward is " + numberText(sum) + "."}); !blamed) return blamed;
      continue;
    }
    if (progress.phase == Phase::Playing) roster_.groups[agent.group].rewards[agent.row] += tick.reward;
    progress.ending = tick.ending;
    if (tick.teamReward == 0 && tick.ending == Ending::None) continue;
    if (!std::exchange(isEventful, true)) ranges::fill(teamRewards_, 0.0F);
    teamRewards_[agent.team] += tick.teamReward;
    if (tick.ending == Ending::WholeArena) arenas_[agent.arena].ending = Ending::Terminated;
  }
  if (!isEventful) return Done{};
  return shareAndEnd(arenas);
}

// Once all have been asked, so that the agents' order decides nothing.
Status StepLoop::shareAndEnd(IndexRange arenas) {
  for (const std::size_t index : agentsOf(arenas)) {
    const RosterEntry& agent = roster_.agents[index];
    const Progress& progress = progress_[index];
    if (progress.phase == Phase::Idle) continue;
    if (progress.phase == Phase::Playing) roster_.groups[agent.group].rewards[agent.row] += teamRewards_[agent.team];
    const Ending ending = std::max<Ending>(arenas_[agent.arena].ending, progress.ending);
    if (ending == Ending::None) continue;
    if (const Status ended = end(index, ending != Ending::Truncated); !ended) return ended;
  }
  return Done{};
}

Result<bool> StepLoop::areActionsOver(IndexRange arenas, std::uint32_t ticksDone) {
  bool areOver = true;
  for (const std::size_t index : agentsOf(arenas)) {
    const RosterEntry& agent = roster_.agents[index];
    Progress& progress = progress_[index];
    progress.isRunning = progress.isActing && !agent.decidesOnDemand && agent.hooks->isActionRunning();
    if (!progress.isRunning) continue;
    areOver = false;
    if (ticksDone != kMaxTicksPerStep) continue;
    const Status blamed = blame(index, {"its action is still running after " + std::to_string(ticksDone) + " ticks."});
    if (!blamed) return blamed.failure();
  }
  if (areOver) return true;
  for (const std::size_t index : agentsOf(arenas)) {
    if (!progress_[index].isRunning && !roster_.agents[index].decidesOnDemand) release(index);
  }
  return false;
}

Status StepLoop::finishStep(IndexRange arenas) {
  if (const Status applied = applyTimeLimits(arenas); !applied) return applied;
  // In most steps nobody comes, goes or ends.
  const auto goesOn = [](const Arena& arena) { return arena.isRunning && !arena.mayBeOver() && !arena.isResetDue; };
  if (newcomers_.empty() && ranges::all_of(statesOf(arenas), goesOn)) return askForDecisions(arenas);

  if (const Status ended = endDesertedArenas(arenas); !ended) return ended;
  collectEndings(arenas);
  if (autoReset_ == AutoReset::SameStep) {
    for (Arena& arena : statesOf(arenas)) {
      if (!arena.isRunning) arena.isResetDue = true;
    }
  }
  if (const Status admitted = admitNewcomers(); !admitted) return admitted;
  return resetAndObserve(arenas);
}

// Steps are the arena's, so that an agent that came late ends with the others.
Status StepLoop::applyTimeLimits(IndexRange arenas) {
  for (Arena& arena : statesOf(arenas)) {
    if (arena.presentAgents == 0 || (isWait_ && arena.decidingAgents > 0)) continue;
    ++arena.steps;
    arena.hasPlayedLevel = true;
  }
  for (const std::size_t index : agentsOf(arenas)) {
    const RosterEntry& agent = roster_.agents[index];
    if (agent.maxSteps == 0) continue;
    const Progress& progress = progress_[index];
    Arena& arena = arenas_[agent.arena];
    const std::uint32_t steps = agent.decidesOnDemand ? progress.decisions : arena.steps;
    if (steps < agent.maxSteps || progress.phase == Phase::Idle) continue;
    if (agent.decidesOnDemand) {
      // The others would wait for ever for its turn to end.
      arena.ending = std::max<Ending>(arena.ending, Ending::Truncated);
      continue;
    }
    // An agent that is out of play has no state to estimate a further return from.
    const bool isOut = !agent.isPresent || !agent.hooks->isInPlay();
    if (const Status ended = end(index, isOut); !ended) return ended;
  }
  return Done{};
}

void StepLoop::collectEndings(IndexRange arenas) {
  for (AgentGroup& group : roster_.groups) {
    if (group.endings == 0) continue;
    group.clearFinalRows();
    for (const std::size_t row : rowsOf(group, arenas)) {
      if (group.hasEnded(row)) group.addFinalRow(row, std::exchange(progress_[group.agents[row]].metrics, {}));
    }
  }
}

Status StepLoop::resetAndObserve(IndexRange arenas) {
  const bool isAnyReset = resetArenas(arenas);
  // A reset may have spawned some.
  if (const Status admitted = admitNewcomers(); !admitted) return admitted;
  const Status asked = askForDecisions(arenas);
  if (!isAnyReset) return asked;
  // Nothing of the last episode may show in this one, or a seed would not repeat it.
  for (const std::size_t index : agentsOf(arenas)) {
    const RosterEntry& agent = roster_.agents[index];
    if (arenas_[agent.arena].isResetting && !isActive(agent)) roster_.groups[agent.group].clearObservation(agent.row);
  }
  return asked;
}

bool StepLoop::resetArenas(IndexRange arenas) {
  bool isAnyResetting = false;
  for (Arena& arena : statesOf(arenas)) {
    arena.isResetting = arena.isResetDue && arena.presentAgents > 0;
    if (!arena.isResetting) continue;
    isAnyResetting = arena.isRunning = true;
    arena.episodeSeed = static_cast<std::int32_t>(arena.random.next() >> 33);
    arena.liveAgents = arena.presentAgents;
    arena.steps = 0;
    arena.ending = Ending::None;
    arena.isResetDue = arena.hasEndedAgent = arena.hasLostLevel = false;
  }
  if (!isAnyResetting) return false;
  for (const std::size_t index : agentsOf(arenas)) {
    const RosterEntry& agent = roster_.agents[index];
    if (!arenas_[agent.arena].isResetting) continue;
    Progress& progress = progress_[index];
    progress.decisions = 0;
    progress.unclaimed.reset();
    if (!agent.isPresent) continue;
    if (progress.phase == Phase::Idle) progress.phase = Phase::Reserve;
    agent.hooks->beforeReset();
  }
  for (const std::size_t index : agentsOf(arenas)) {
    const RosterEntry& agent = roster_.agents[index];
    if (arenas_[agent.arena].isResetting && agent.isPresent) agent.hooks->reset(arenas_[agent.arena].episodeSeed);
  }
  return true;
}

Status StepLoop::askForDecisions(IndexRange arenas) {
  for (const std::size_t index : agentsOf(arenas)) {
    const RosterEntry& agent = roster_.agents[index];
    if (progress_[index].phase == Phase::Idle || !agent.isPresent) continue;
    if (!agent.hooks->isInPlay()) {
      setActive(agent, false);
      release(index);
      continue;
    }
    progress_[index].phase = Phase::Playing;
    const bool isDeciding =
        !agent.decidesOnDemand || agent.hooks->takeDecisionRequest() || (isWait_ && isActive(agent));
    setActive(agent, isDeciding);
    if (!isDeciding) continue;
    if (const Status observed = observe(index); !observed) return observed;
  }
  return Done{};
}

Status StepLoop::end(std::size_t index, bool isTerminated) {
  const RosterEntry& agent = roster_.agents[index];
  Progress& progress = progress_[index];
  const bool hasPlayed = std::exchange(progress.phase, Phase::Idle) == Phase::Playing;
  if (agent.isPresent) --arenas_[agent.arena].liveAgents;
  setActive(agent, false);
  release(index);
  if (!hasPlayed) return Done{};
  arenas_[agent.arena].hasEndedAgent = true;
  AgentGroup& group = roster_.groups[agent.group];
  (isTerminated ? group.terminated : group.truncated)[agent.row] = 1;
  ++group.endings;
  if (agent.isPresent) progress.metrics = agent.hooks->metrics();
  for (const auto& [name, value] : progress.metrics) {
    if (!isFinite(static_cast<float>(value))) {
      return blame(index, {"its metric '" + name + "' is " + numberText(value) + "."});
    }
  }
  if (!agent.isPresent) return Done{};
  return observe(index);
}

inline Status StepLoop::observe(std::size_t index) {
  const RosterEntry& agent = roster_.agents[index];
  const Status observed = roster_.groups[agent.group].observe(agent.row, *agent.hooks);
  if (!observed && agent.isPresent) return blame(index, observed.failure());  // It may have left in that hook.
  return Done{};
}

Status StepLoop::blame(std::size_t index, const Failure& cause) {
  if (!onFault_) return roster_.agents[index].blame(cause);
  onFault_(index, cause);
  return Done{};
}

void StepLoop::release(std::size_t index) {
  if (std::exchange(progress_[index].isActing, false)) roster_.agents[index].hooks->release();
}

void StepLoop::abandon() {
  for (std::size_t index = 0; index < progress_.size(); ++index) release(index);
  hasStarted_ = isStepping_ = false;
}

}  // namespace tfue
