#include "Core/Policy/PolicyArena.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "Core/Values/Ranges.h"

namespace tfue {

PolicyArena::PolicyArena(Roster roster, const std::vector<PolicyBinding>& bindings, StepTiming timing,
                         std::uint64_t seed, const PolicyListener& listener)
    : loop_(std::move(roster), seed), present_(bindings.size()), timing_(timing), listener_(listener) {
  SeededRandom streams(~seed);
  for (const PolicyBinding& binding : bindings) {
    members_.push_back({binding, SeededRandom(streams.next()), std::vector<float>(binding.batch->layout().stateSize)});
  }
}

void PolicyArena::start() {
  if (const Status reset = loop_.reset(); !reset) fail(reset.failure());
}

bool PolicyArena::submit() {
  if (isDeciding_ || loop_.isStepping() || isOver()) return false;
  isDeciding_ = true;
  for (std::size_t index = 0; index < members_.size(); ++index) {
    const RosterEntry& agent = loop_.roster().agents[index];
    const AgentGroup& group = loop_.groups()[agent.group];
    Member& member = members_[index];
    member.hasDecided = group.active[agent.row] != 0;
    if (!member.hasDecided) continue;
    member.batchRow =
        member.binding.batch->add(group, agent.row, member.state, member.binding.isSampled ? &member.random : nullptr);
  }
  return true;
}

void PolicyArena::beforeTick(bool haveBatchesRun) {
  if (haveBatchesRun && std::exchange(isDeciding_, false)) receive();
  if (hasStepped_) loop_.beforeTick();
}

void PolicyArena::receive() {
  for (std::size_t index = 0; index < members_.size(); ++index) {
    Member& member = members_[index];
    if (!member.hasDecided) continue;
    const PolicyBatch& batch = *member.binding.batch;
    if (!batch.status()) return fail(batch.status().failure());
    const RosterEntry& agent = loop_.roster().agents[index];
    ranges::copy(batch.action(member.batchRow), loop_.groups()[agent.group].action(agent.row).begin());
    ranges::copy(batch.nextState(member.batchRow), member.state.begin());
  }
  if (const Status begun = loop_.beginStep(timing_, AutoReset::SameStep); !begun) return fail(explain(begun.failure()));
  hasStepped_ = true;
}

// Names the file, if the fault is an action's.
Failure PolicyArena::explain(const Failure& refusal) {
  for (std::size_t index = 0; index < members_.size(); ++index) {
    const RosterEntry& agent = loop_.roster().agents[index];
    const Status valid = loop_.groups()[agent.group].prepareAction(agent.row);
    if (valid) continue;
    return {members_[index].binding.batch->model().path() + " gave agent " + agent.description.name +
            " an action that it cannot take: " + valid.failure().message};
  }
  return refusal;
}

// A game's frames vary, so a step ends on the frame that is nearest to its end, and the next makes up the difference.
void PolicyArena::afterTick(double delta) {
  if (!loop_.isStepping()) return;
  elapsed_ += delta;
  const double period = timing_.ticks * timing_.delta;
  const double overrun = elapsed_ - period;
  if (const Status ticked = loop_.afterTick(overrun > -delta / 2); !ticked) return fail(ticked.failure());
  if (loop_.isStepping()) return;
  elapsed_ = std::abs(overrun) <= (std::min)(delta, period / 2) ? overrun : 0;  // A hitch is not made up for.
  score();
}

void PolicyArena::score() {
  for (AgentGroup& group : loop_.groups()) {
    std::size_t endings = 0;
    for (std::size_t row = 0; row < group.rows(); ++row) {
      Member& member = members_[group.agents[row]];
      if (!member.hasDecided) continue;
      member.totalReward += group.rewards[row];
      ++member.steps;
      if (group.terminated[row] == 0 && group.truncated[row] == 0) continue;
      ranges::fill(member.state, 0.0F);
      const EpisodeScore episode{std::exchange(member.totalReward, 0), std::exchange(member.steps, 0),
                                 std::move(group.finalMetrics[endings++])};
      if (listener_.onEpisode && member.isPresent)
        listener_.onEpisode(loop_.roster().agents[group.agents[row]], episode);
    }
  }
}

bool PolicyArena::remove(const Agent& agent) {
  for (std::size_t index = 0; index < members_.size(); ++index) {
    if (loop_.roster().agents[index].hooks.get() != &agent || !members_[index].isPresent) continue;
    members_[index].isPresent = false;
    --present_;
    loop_.remove(index);
    return true;
  }
  return false;
}

void PolicyArena::fail(const Failure& failure) {
  for (const RosterEntry& agent : loop_.roster().agents) {
    if (remove(*agent.hooks)) listener_.onError(*agent.hooks, failure);
  }
}

}  // namespace tfue
