#include "Core/Policy/PolicyLoop.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "Core/Values/Ranges.h"

namespace tfue {

template <typename Visit>
void PolicyLoop::forEachRangeAt(Stage stage, Visit visit) {
  for (std::size_t arena = 0; arena < clocks_.size(); ++arena) {
    const std::size_t first = arena;
    while (arena < clocks_.size() && clocks_[arena].stage == stage) ++arena;
    if (arena > first) visit(IndexRange{first, arena});
  }
}

void PolicyLoop::setStage(IndexRange arenas, Stage stage) {
  for (const std::size_t arena : arenas) {
    if (clocks_[arena].stage != Stage::Failed) clocks_[arena].stage = stage;
  }
}

void PolicyLoop::start() {
  forEachRangeAt(Stage::New, [&](IndexRange arenas) {
    failIf(loop_.start(arenas), arenas);
    setStage(arenas, Stage::Observed);
  });
}

bool PolicyLoop::submit() {
  bool hasSubmitted = false;
  for (const std::size_t arena : loop_.allArenas()) {
    if (clocks_[arena].stage != Stage::Observed || isDeserted(arena)) continue;
    clocks_[arena].stage = Stage::Deciding;
    hasSubmitted = true;
    for (const std::size_t index : loop_.agentsOf(IndexRange::only(arena))) {
      const RosterEntry& agent = loop_.roster().agents[index];
      const AgentGroup& group = loop_.groups()[agent.group];
      Member& member = members_[index];
      member.hasDecided = group.active[agent.row] != 0;
      if (!member.hasDecided || !member.batch) continue;
      // The memory of another network means nothing to this one.
      const std::size_t stateSize = member.batch->layout().stateSize;
      if (member.state.size() != stateSize) member.state.assign(stateSize, 0);
      member.batchRow = member.batch->add(group, agent.row, member.state, member.isSampled ? &member.random : nullptr);
    }
  }
  return hasSubmitted;
}

void PolicyLoop::beforeTick(bool haveBatchesRun) {
  if (haveBatchesRun) forEachRangeAt(Stage::Deciding, [&](IndexRange arenas) { receive(arenas); });
  for (const Stage stage : {Stage::Observed, Stage::Deciding, Stage::Stepping}) {
    forEachRangeAt(stage, [&](IndexRange arenas) { loop_.act(arenas, false); });
  }
  forEachRangeAt(Stage::Decided, [&](IndexRange arenas) {
    loop_.act(arenas, true);
    setStage(arenas, Stage::Stepping);
  });
}

void PolicyLoop::receive(IndexRange arenas) {
  failIf(validate(timing_), arenas);
  for (const std::size_t index : loop_.agentsOf(arenas)) {
    const RosterEntry& agent = loop_.roster().agents[index];
    if (!members_[index].hasDecided || !agent.isPresent) continue;
    failIf(takeAction(agent, members_[index]), IndexRange::only(agent.arena));
  }
  loop_.openStep(arenas, AutoReset::SameStep, false);
  setStage(arenas, Stage::Decided);
  if (!isRecorded_) return;
  for (const std::size_t index : loop_.agentsOf(arenas)) {
    const RosterEntry& agent = loop_.roster().agents[index];
    failIf(recordDecision(agent, members_[index]), IndexRange::only(agent.arena));
  }
}

Status PolicyLoop::takeAction(const RosterEntry& agent, Member& member) {
  AgentGroup& group = loop_.groups()[agent.group];
  const std::span<float> action = group.action(agent.row);
  ++member.steps;
  if (!member.batch) {
    ranges::fill(action, 0.0F);
    const Status chosen = agent.hooks->chooseAction(action);
    if (!chosen) return Failure{"Agent " + agent.description.name + ": " + chosen.failure().message};
    const Status valid = group.prepareAction(agent.row);
    if (!valid && agent.isPresent) return blame(agent, valid.failure());  // It may have left in that hook.
    return Done{};
  }
  const PolicyBatch& batch = *member.batch;
  if (!batch.status()) return batch.status();
  ranges::copy(batch.action(member.batchRow), action.begin());
  ranges::copy(batch.nextState(member.batchRow), member.state.begin());
  const Status valid = group.prepareAction(agent.row);
  if (valid) return Done{};
  return Failure{batch.model().path() + " gave agent " + agent.description.name +
                 " an action that it cannot take: " + valid.failure().message};
}

Status PolicyLoop::recordDecision(const RosterEntry& agent, const Member& member) {
  if (!member.hasDecided || !member.recorder || !agent.isPresent) return Done{};
  AgentGroup& group = loop_.groups()[agent.group];
  if (const Status written = member.recorder->beforeDecision(group, agent.row); !written) return written;
  member.recorder->action.assign(group.action(agent.row).begin(), group.action(agent.row).end());
  return Done{};
}

void PolicyLoop::afterTick(double delta) {
  forEachRangeAt(Stage::Stepping, [&](IndexRange arenas) {
    if (isRecorded_) readInputs(arenas);
    for (const std::size_t arena : arenas) countTick(arena, delta);
    failIf(loop_.computeRewards(arenas), arenas);
    for (const std::size_t arena : arenas) checkStepEnd(arena, delta);
  });
  forEachRangeAt(Stage::Finishing, [&](IndexRange arenas) {
    failIf(loop_.finishStep(arenas), arenas);
    setStage(arenas, Stage::Observed);
    score(arenas);
  });
}

void PolicyLoop::readInputs(IndexRange arenas) {
  for (const std::size_t index : loop_.agentsOf(arenas)) {
    const RosterEntry& agent = loop_.roster().agents[index];
    const Member& member = members_[index];
    if (!member.hasDecided || !member.recorder || member.batch || !agent.isPresent) continue;
    agent.hooks->readInput(member.recorder->action);
  }
}

// A game's frames vary, so a step ends on the frame that is nearest to its end, and the next makes up the difference.
void PolicyLoop::countTick(std::size_t arena, double delta) {
  ArenaClock& clock = clocks_[arena];
  ++clock.ticksDone;
  clock.elapsed += delta;
  clock.isTimeUp = clock.elapsed - period() > -delta / 2 || isDeserted(arena);
}

void PolicyLoop::checkStepEnd(std::size_t arena, double delta) {
  ArenaClock& clock = clocks_[arena];
  if (!clock.isTimeUp || clock.stage == Stage::Failed) return;
  const Result<bool> areOver = loop_.areActionsOver(IndexRange::only(arena), clock.ticksDone);
  if (!areOver) return fail(IndexRange::only(arena), areOver.failure());
  if (!*areOver) return;
  const double overrun = clock.elapsed - period();
  const bool isHitch = std::abs(overrun) > (std::min)(delta, period() / 2);  // That is not made up for.
  clock = {.stage = Stage::Finishing, .elapsed = isHitch ? 0 : overrun};
}

void PolicyLoop::score(IndexRange arenas) {
  for (AgentGroup& group : loop_.groups()) {
    std::size_t endings = 0;
    for (const std::size_t row : loop_.rowsOf(group, arenas)) {
      const RosterEntry& agent = loop_.roster().agents[group.agents[row]];
      Member& member = members_[group.agents[row]];
      member.totalReward += group.rewards[row];
      std::optional<std::size_t> ending;
      if (group.endings > 0 && group.hasEnded(row)) ending = endings++;
      const auto hasFailed = [&] { return clocks_[agent.arena].stage == Stage::Failed; };
      if (member.recorder && !hasFailed()) {
        failIf(member.recorder->afterStep(group, row, ending), IndexRange::only(agent.arena));
      }
      if (!ending || hasFailed()) continue;
      ranges::fill(member.state, 0.0F);
      const EpisodeScore episode{std::exchange(member.totalReward, 0), std::exchange(member.steps, 0),
                                 std::move(group.finalMetrics[*ending])};
      if (listener_.onEpisode && agent.isPresent) listener_.onEpisode(agent, episode);
    }
  }
}

}  // namespace tfue
