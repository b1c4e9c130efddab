#include "Core/Rl/StepLoop.h"

#include <algorithm>
#include <utility>

#include "Core/Values/Floats.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

constexpr std::uint32_t kMaxTicksPerStep = 100'000;

}  // namespace

StepLoop::StepLoop(Roster roster, std::uint64_t seed, JoinListener onJoined)
    : roster_(std::move(roster)),
      progress_(roster_.agents.size()),
      teamRewards_(roster_.teamCount),
      onJoined_(std::move(onJoined)) {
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
  clearResults();
  Status status = admitNewcomers();
  if (status) status = resetAndObserve();
  hasStarted_ = static_cast<bool>(status);
  return status;
}

Status StepLoop::beginStep(StepTiming timing, AutoReset autoReset, bool isWait) {
  if (!hasStarted_) return Failure{"Reset before the first step, and after an agent's error."};
  if (timing.ticks < 1 || timing.ticks > kMaxTicksPerStep || !isFinite(static_cast<float>(timing.delta)) ||
      timing.delta <= 0) {
    return Failure{"A step needs from 1 to " + std::to_string(kMaxTicksPerStep) + " ticks and a delta above 0."};
  }
  for (const RosterEntry& agent : roster_.agents) {
    if (isWait || !isActive(agent)) continue;
    const Status prepared = roster_.groups[agent.group].prepareAction(agent.row);
    if (!prepared) return agent.blame(prepared.failure());
  }
  if (autoReset != AutoReset::Disabled) {
    for (Arena& arena : arenas_) arena.isResetDue = arena.isResetDue || !arena.isRunning;
  }
  clearResults();
  timing_ = timing;
  autoReset_ = autoReset;
  isWait_ = isWait;
  ticksDone_ = 0;
  isStepping_ = true;
  return Done{};
}

void StepLoop::beforeTick() {
  for (std::size_t index = 0; index < progress_.size(); ++index) {
    const RosterEntry& agent = roster_.agents[index];
    const bool isNew = ticksDone_ == 0 && isActive(agent);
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

Status StepLoop::afterTick(bool isDue) {
  ++ticksDone_;
  Status status = computeRewards();
  if (status && isDue) {
    const Result<bool> areOver = areActionsOver();
    if (!areOver) {
      status = areOver.failure();
    } else if (*areOver) {
      status = finishStep();
    }
  }
  if (!status) abandon();
  return status;
}

void StepLoop::setActive(const RosterEntry& agent, bool isDeciding) {
  std::uint8_t& active = roster_.groups[agent.group].active[agent.row];
  if ((active != 0) == isDeciding) return;
  active = isDeciding ? 1 : 0;
  std::uint32_t& count = arenas_[agent.arena].decidingAgents;
  count = isDeciding ? count + 1 : count - 1;
}

void StepLoop::clearResults() {
  for (AgentGroup& group : roster_.groups) {
    ranges::fill(group.rewards, 0.0F);
    if (group.endings == 0) continue;
    group.endings = 0;
    ranges::fill(group.terminated, std::uint8_t{0});
    ranges::fill(group.truncated, std::uint8_t{0});
    for (std::vector<std::byte>& rows : group.finalObservations) rows.clear();
    group.finalMetrics.clear();
  }
}

Status StepLoop::computeRewards() {
  bool isEventful = false;
  for (std::size_t index = 0; index < progress_.size(); ++index) {
    const RosterEntry& agent = roster_.agents[index];
    Progress& progress = progress_[index];
    if (progress.phase == Phase::Idle) continue;
    RewardAndEnding tick = agent.isPresent ? agent.hooks->computeReward() : RewardAndEnding{};
    if (!agent.isPresent) {  // It may have left in that hook.
      const RewardAndEnding last = std::exchange(progress.unclaimed, {});
      tick = {tick.reward + last.reward, tick.teamReward + last.teamReward, std::max<Ending>(tick.ending, last.ending)};
    }
    if (const float sum = tick.reward + tick.teamReward; !isFinite(sum)) {
      return agent.blame({"its reward is " + numberText(sum) + "."});
    }
    if (progress.phase == Phase::Playing) roster_.groups[agent.group].rewards[agent.row] += tick.reward;
    progress.ending = tick.ending;
    if (tick.teamReward == 0 && tick.ending == Ending::None) continue;
    if (!std::exchange(isEventful, true)) ranges::fill(teamRewards_, 0.0F);
    teamRewards_[agent.team] += tick.teamReward;
    if (tick.ending == Ending::WholeArena) arenas_[agent.arena].ending = Ending::Terminated;
  }
  if (!isEventful) return Done{};
  return shareAndEnd();
}

// Once all have been asked, so that the agents' order decides nothing.
Status StepLoop::shareAndEnd() {
  for (std::size_t index = 0; index < progress_.size(); ++index) {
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

Result<bool> StepLoop::areActionsOver() {
  bool areOver = true;
  for (std::size_t index = 0; index < progress_.size(); ++index) {
    const RosterEntry& agent = roster_.agents[index];
    Progress& progress = progress_[index];
    progress.isRunning = progress.isActing && !agent.decidesOnDemand && agent.hooks->isActionRunning();
    if (progress.isRunning && ticksDone_ == kMaxTicksPerStep) {
      return agent.blame({"its action is still running after " + std::to_string(kMaxTicksPerStep) + " ticks."});
    }
    areOver = areOver && !progress.isRunning;
  }
  for (std::size_t index = 0; index < progress_.size() && !areOver; ++index) {
    if (!progress_[index].isRunning && !roster_.agents[index].decidesOnDemand) release(index);
  }
  return areOver;
}

Status StepLoop::finishStep() {
  isStepping_ = false;
  if (const Status applied = applyTimeLimits(); !applied) return applied;
  if (const Status ended = endDesertedArenas(); !ended) return ended;
  collectEndings();
  if (autoReset_ == AutoReset::SameStep) {
    for (Arena& arena : arenas_) arena.isResetDue = arena.isResetDue || !arena.isRunning;
  }
  if (const Status admitted = admitNewcomers(); !admitted) return admitted;
  return resetAndObserve();
}

// Steps are the arena's, so that an agent that came late ends with the others.
Status StepLoop::applyTimeLimits() {
  for (Arena& arena : arenas_) {
    if (arena.presentAgents == 0 || (isWait_ && arena.decidingAgents > 0)) continue;
    ++arena.steps;
    arena.hasPlayedLevel = true;
  }
  for (std::size_t index = 0; index < progress_.size(); ++index) {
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

void StepLoop::collectEndings() {
  for (AgentGroup& group : roster_.groups) {
    for (std::size_t row = 0; group.finalMetrics.size() < group.endings; ++row) {
      if (group.terminated[row] == 0 && group.truncated[row] == 0) continue;
      group.finalMetrics.push_back(std::exchange(progress_[group.agents[row]].metrics, {}));
      for (std::size_t field = 0; field < group.observations.size(); ++field) {
        const auto last =
            std::span(group.observations[field]).subspan(row * group.rowBytes(field), group.rowBytes(field));
        group.finalObservations[field].insert(group.finalObservations[field].end(), last.begin(), last.end());
      }
    }
  }
}

Status StepLoop::resetAndObserve() {
  const bool isAnyReset = resetArenas();
  // A reset may have spawned some.
  if (const Status admitted = admitNewcomers(); !admitted) return admitted;
  const Status asked = askForDecisions();
  // Nothing of the last episode may show in this one, or a seed would not repeat it.
  for (std::size_t index = 0; isAnyReset && index < progress_.size(); ++index) {
    const RosterEntry& agent = roster_.agents[index];
    if (arenas_[agent.arena].isResetting && !isActive(agent)) roster_.groups[agent.group].clearObservation(agent.row);
  }
  return asked;
}

bool StepLoop::resetArenas() {
  bool isAnyResetting = false;
  for (Arena& arena : arenas_) {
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
  for (std::size_t index = 0; index < progress_.size(); ++index) {
    const RosterEntry& agent = roster_.agents[index];
    if (!arenas_[agent.arena].isResetting) continue;
    Progress& progress = progress_[index];
    progress.decisions = 0;
    progress.unclaimed = {};
    if (!agent.isPresent) continue;
    if (progress.phase == Phase::Idle) progress.phase = Phase::Reserve;
    agent.hooks->beforeReset();
  }
  for (const RosterEntry& agent : roster_.agents) {
    if (arenas_[agent.arena].isResetting && agent.isPresent) agent.hooks->reset(arenas_[agent.arena].episodeSeed);
  }
  return true;
}

Status StepLoop::askForDecisions() {
  for (std::size_t index = 0; index < progress_.size(); ++index) {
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
    if (const Status observed = observe(agent); !observed) return observed;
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
      return agent.blame({"its metric '" + name + "' is " + numberText(value) + "."});
    }
  }
  if (!agent.isPresent) return Done{};
  return observe(agent);
}

inline Status StepLoop::observe(const RosterEntry& agent) {
  const Status observed = roster_.groups[agent.group].observe(agent.row, *agent.hooks);
  if (!observed && agent.isPresent) return agent.blame(observed.failure());  // It may have left in that hook.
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
