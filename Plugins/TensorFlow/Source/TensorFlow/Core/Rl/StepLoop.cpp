#include "Core/Rl/StepLoop.h"

#include <algorithm>
#include <utility>

#include "Core/Values/Floats.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

constexpr std::uint32_t kMaxTicksPerStep = 100'000;

}  // namespace

StepLoop::StepLoop(Roster roster, std::uint64_t seed)
    : roster_(std::move(roster)), progress_(roster_.agents.size()), teamRewards_(roster_.teamCount) {
  for (std::size_t arena = 0; arena < roster_.arenaCount; ++arena) arenas_.push_back({SeededRandom(seed + arena)});
}

Status StepLoop::reset() {
  return reset(std::vector(arenas_.size(), kKeepSeed));
}

Status StepLoop::reset(std::span<const std::int64_t> seeds) {
  if (seeds.size() != arenas_.size()) return Failure{"A reset needs an entry for each arena."};
  if (!hasStarted_ && ranges::count(seeds, kKeepEpisode) > 0) return Failure{"Reset every arena first."};
  for (std::size_t arena = 0; arena < arenas_.size(); ++arena) {
    if (seeds[arena] >= 0) arenas_[arena].random = SeededRandom(static_cast<std::uint64_t>(seeds[arena]));
    arenas_[arena].isResetDue = seeds[arena] != kKeepEpisode;
  }
  abandon();
  clearResults();
  const Status observed = resetAndObserve();
  hasStarted_ = static_cast<bool>(observed);
  return observed;
}

Status StepLoop::beginStep(StepTiming timing, AutoReset autoReset) {
  if (!hasStarted_) return Failure{"Reset before the first step, and after an agent's error."};
  if (timing.ticks < 1 || timing.ticks > kMaxTicksPerStep || !isFinite(static_cast<float>(timing.delta)) ||
      timing.delta <= 0) {
    return Failure{"A step needs from 1 to " + std::to_string(kMaxTicksPerStep) + " ticks and a delta above 0."};
  }
  for (const RosterEntry& agent : roster_.agents) {
    if (!isActive(agent)) continue;
    const Status prepared = roster_.groups[agent.group].prepareAction(agent.row);
    if (!prepared) return agent.blame(prepared.failure());
  }
  for (Arena& arena : arenas_) arena.isResetDue = autoReset != AutoReset::Disabled && arena.activeAgents == 0;
  clearResults();
  timing_ = timing;
  autoReset_ = autoReset;
  ticksDone_ = 0;
  isStepping_ = true;
  return Done{};
}

void StepLoop::beforeTick() {
  for (std::size_t index = 0; index < progress_.size(); ++index) {
    const RosterEntry& agent = roster_.agents[index];
    if (ticksDone_ == 0) progress_[index].isActing = isActive(agent);
    if (progress_[index].isActing) agent.hooks->act(roster_.groups[agent.group].action(agent.row), ticksDone_ == 0);
  }
}

Status StepLoop::afterTick(bool isDue) {
  ++ticksDone_;
  Status status = judge();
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

void StepLoop::remove(std::size_t index) {
  const RosterEntry& agent = roster_.agents[index];
  progress_[index].isRemoved = true;
  if (std::exchange(roster_.groups[agent.group].active[agent.row], std::uint8_t{0}) != 0) {
    --arenas_[agent.arena].activeAgents;
  }
  release(index);
}

void StepLoop::clearResults() {
  for (AgentGroup& group : roster_.groups) {
    ranges::fill(group.rewards, 0.0F);
    ranges::fill(group.terminated, std::uint8_t{0});
    ranges::fill(group.truncated, std::uint8_t{0});
    for (std::vector<std::byte>& rows : group.finalObservations) rows.clear();
    group.finalMetrics.clear();
  }
}

Status StepLoop::judge() {
  ranges::fill(teamRewards_, 0.0F);
  bool isEventful = false;
  for (std::size_t index = 0; index < progress_.size(); ++index) {
    const RosterEntry& agent = roster_.agents[index];
    if (!isActive(agent)) continue;
    const Outcome outcome = agent.hooks->judge();
    if (const float sum = outcome.reward + outcome.teamReward; !isFinite(sum)) {
      return agent.blame({"its reward is " + numberText(sum) + "."});
    }
    roster_.groups[agent.group].rewards[agent.row] += outcome.reward;
    progress_[index].ending = outcome.ending;
    if (outcome.teamReward == 0 && outcome.ending == Ending::None) continue;
    isEventful = true;
    teamRewards_[agent.team] += outcome.teamReward;
    if (outcome.ending == Ending::WholeArena) arenas_[agent.arena].isCalledOff = true;
  }
  if (!isEventful) return Done{};
  return shareAndEnd();
}

// Once all are judged, so that the agents' order decides nothing.
Status StepLoop::shareAndEnd() {
  for (std::size_t index = 0; index < progress_.size(); ++index) {
    const RosterEntry& agent = roster_.agents[index];
    if (!isActive(agent)) continue;
    roster_.groups[agent.group].rewards[agent.row] += teamRewards_[agent.team];
    const Ending ending = arenas_[agent.arena].isCalledOff ? Ending::Terminated : progress_[index].ending;
    if (ending == Ending::None) continue;
    if (const Status ended = end(index, ending == Ending::Terminated); !ended) return ended;
  }
  return Done{};
}

Result<bool> StepLoop::areActionsOver() {
  bool areOver = true;
  for (std::size_t index = 0; index < progress_.size(); ++index) {
    const RosterEntry& agent = roster_.agents[index];
    Progress& progress = progress_[index];
    progress.isRunning = progress.isActing && agent.hooks->isActionRunning();
    if (progress.isRunning && ticksDone_ == kMaxTicksPerStep) {
      return agent.blame({"its action is still running after " + std::to_string(kMaxTicksPerStep) + " ticks."});
    }
    areOver = areOver && !progress.isRunning;
  }
  for (std::size_t index = 0; index < progress_.size() && !areOver; ++index) {
    if (!progress_[index].isRunning) release(index);
  }
  return areOver;
}

Status StepLoop::finishStep() {
  isStepping_ = false;
  for (std::size_t index = 0; index < progress_.size(); ++index) {
    const RosterEntry& agent = roster_.agents[index];
    if (!isActive(agent) || ++progress_[index].steps != agent.description.maxSteps) continue;
    if (const Status ended = end(index, false); !ended) return ended;
  }
  collectEndings();
  if (autoReset_ == AutoReset::SameStep) {
    for (Arena& arena : arenas_) arena.isResetDue = arena.activeAgents == 0;
  }
  return resetAndObserve();
}

void StepLoop::collectEndings() {
  for (AgentGroup& group : roster_.groups) {
    for (std::size_t row = 0; row < group.rows(); ++row) {
      if (group.terminated[row] == 0 && group.truncated[row] == 0) continue;
      group.finalMetrics.push_back(std::move(progress_[group.agents[row]].metrics));
      for (std::size_t field = 0; field < group.observations.size(); ++field) {
        const auto last =
            std::span(group.observations[field]).subspan(row * group.rowBytes(field), group.rowBytes(field));
        group.finalObservations[field].insert(group.finalObservations[field].end(), last.begin(), last.end());
      }
    }
  }
}

Status StepLoop::resetAndObserve() {
  for (Arena& arena : arenas_) {
    if (!arena.isResetDue) continue;
    arena.episodeSeed = static_cast<std::int32_t>(arena.random.next() >> 33);
    arena.activeAgents = 0;
    arena.isCalledOff = false;
  }
  for (std::size_t index = 0; index < progress_.size(); ++index) {
    const RosterEntry& agent = roster_.agents[index];
    Arena& arena = arenas_[agent.arena];
    if (!arena.isResetDue || progress_[index].isRemoved) continue;
    ++arena.activeAgents;
    progress_[index].steps = 0;
    roster_.groups[agent.group].active[agent.row] = 1;
    agent.hooks->reset(arena.episodeSeed);
  }
  for (const RosterEntry& agent : roster_.agents) {
    if (!isActive(agent)) continue;
    if (const Status observed = observe(agent); !observed) return observed;
  }
  return Done{};
}

Status StepLoop::end(std::size_t index, bool isTerminated) {
  const RosterEntry& agent = roster_.agents[index];
  AgentGroup& group = roster_.groups[agent.group];
  (isTerminated ? group.terminated : group.truncated)[agent.row] = 1;
  group.active[agent.row] = 0;
  --arenas_[agent.arena].activeAgents;
  release(index);
  if (progress_[index].isRemoved) return Done{};
  progress_[index].metrics = agent.hooks->metrics();
  for (const auto& [name, value] : progress_[index].metrics) {
    if (!isFinite(static_cast<float>(value))) {
      return agent.blame({"its metric '" + name + "' is " + numberText(value) + "."});
    }
  }
  return observe(agent);
}

Status StepLoop::observe(const RosterEntry& agent) {
  const Status observed = roster_.groups[agent.group].observe(agent.row, *agent.hooks);
  if (!observed) return agent.blame(observed.failure());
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
