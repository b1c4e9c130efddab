// The part of StepLoop that follows agents as they come and go.

#include <algorithm>
#include <utility>

#include "Core/Rl/StepLoop.h"
#include "Core/Values/Ranges.h"

namespace tfue {

bool StepLoop::leave(const Agent& hooks, const Departure& departure) {
  const std::optional<std::size_t> index = roster_.find(hooks);
  if (!index) return std::erase_if(newcomers_, [&](const auto& each) { return each.get() == &hooks; }) > 0;
  const RosterEntry& agent = roster_.agents[*index];
  Progress& progress = progress_[*index];
  Arena& arena = arenas_[agent.arena];
  roster_.vacate(*index);
  --arena.presentAgents;
  arena.hasLostLevel = departure.isLevelChange;
  if (progress.phase != Phase::Idle) {
    --arena.liveAgents;
    progress.unclaimed = sumOf(progress.unclaimed.value_or(RewardAndEnding()), departure.last);
    progress.metrics = agent.hooks->metrics();
  }
  setActive(agent, false);
  release(*index);
  return true;
}

void StepLoop::seatAlone(std::size_t arena, RosterEntry agent, std::uint64_t seed) {
  roster_.seatAlone(arena, std::move(agent));
  progress_.resize(roster_.agents.size());
  teamRewards_.resize(roster_.teamCount);
  arenas_.resize(roster_.arenaCount);
  arenas_[arena] = {.random = SeededRandom(seed), .presentAgents = 1};
}

void StepLoop::clearArena(std::size_t arena) {
  clearResults(IndexRange::only(arena));
  progress_[arena] = {};
  roster_.agents[arena].hooks.reset();
}

Status StepLoop::admitNewcomers() {
  while (!newcomers_.empty()) {
    const AgentList arrived = std::exchange(newcomers_, {});
    Status status = Done{};
    for (const std::shared_ptr<Agent>& hooks : arrived) {
      const Status admitted = admit(hooks);
      if (status) status = admitted;
    }
    if (!status) return status;
  }
  return Done{};
}

Status StepLoop::admit(const std::shared_ptr<Agent>& hooks) {
  Result<AgentDescription> description = hooks->describe();
  if (!description) return description.failure();
  const std::optional<std::size_t> vacancy = findVacancy(*description);
  if (!vacancy && roster_.leavesOut(*description)) return Done{};
  const Result<std::size_t> index = roster_.seat(hooks, std::move(*description), vacancy);
  if (!index) return index.failure();
  progress_.resize(roster_.agents.size());
  teamRewards_.resize(roster_.teamCount);

  Arena& arena = arenas_[roster_.agents[*index].arena];
  ++arena.presentAgents;
  if (arena.isRunning) {
    ++arena.liveAgents;
    if (progress_[*index].phase == Phase::Idle) progress_[*index] = {.phase = Phase::Reserve};
  }
  if (std::exchange(arena.isReloading, false) && !arena.resetLoadsLevel) arena.isResetDue = true;
  if (!onJoined_) return Done{};
  return onJoined_(*index);
}

// Its namesake's row, else one with no episode, else that of a fallen team-mate, whose episode it takes up.
std::optional<std::size_t> StepLoop::findVacancy(const AgentDescription& newcomer) const {
  std::optional<std::size_t> best;
  int bestRank = 0;
  for (const std::size_t index : roster_.vacanciesFor(newcomer)) {
    const RosterEntry& agent = roster_.agents[index];
    if (agent.description.name == newcomer.name) return index;
    const bool isUnused = progress_[index].phase == Phase::Idle;
    const int rank = isUnused != arenas_[agent.arena].hasLostLevel ? 2 : 1;
    if (rank > bestRank) best = index;
    bestRank = std::max<int>(bestRank, rank);
  }
  return best;
}

// An arena is over when no agent is left in its episode, or when one has ended and the rest are out of play.
Status StepLoop::endDesertedArenas(IndexRange arenas) {
  if (!ranges::any_of(statesOf(arenas), &Arena::mayBeOver)) return Done{};

  for (Arena& arena : statesOf(arenas)) arena.hasAgentInPlay = false;
  for (const std::size_t index : agentsOf(arenas)) {
    const RosterEntry& agent = roster_.agents[index];
    Arena& arena = arenas_[agent.arena];
    if (arena.hasAgentInPlay || !arena.mayBeOver() || progress_[index].phase == Phase::Idle) continue;
    arena.hasAgentInPlay = agent.isPresent && agent.hooks->isInPlay();
  }
  for (Arena& arena : statesOf(arenas)) {
    if (!arena.mayBeOver() || arena.isReloading || (arena.hasAgentInPlay && arena.ending == Ending::None)) continue;
    const bool isUnloaded = arena.hasLostLevel && arena.presentAgents == 0;
    // A game that loads its level between episodes has not begun this one yet. If it does so even for a level that
    // has not been played, its reset is what loads it, and to reset the new agents would load it for ever.
    arena.isReloading = isUnloaded && arena.steps == 0 && !arena.hasEndedAgent;
    if (arena.isReloading && !arena.hasPlayedLevel) arena.resetLoadsLevel = true;
    if (isUnloaded) arena.hasPlayedLevel = false;
    if (arena.isReloading) continue;
    arena.isRunning = false;
    if (arena.ending == Ending::None) arena.ending = isUnloaded ? Ending::Truncated : Ending::Terminated;
  }
  for (const std::size_t index : agentsOf(arenas)) {
    const Arena& arena = arenas_[roster_.agents[index].arena];
    if (arena.isRunning || progress_[index].phase == Phase::Idle) continue;
    if (const Status ended = end(index, arena.ending == Ending::Terminated); !ended) return ended;
  }
  return Done{};
}

}  // namespace tfue
