#include "Core/Policy/PolicyArena.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "Core/Values/Ranges.h"

namespace tfue {

PolicyArena::PolicyArena(Roster roster, const std::vector<PolicyBinding>& bindings, StepTiming timing,
                         std::uint64_t seed, const PolicyListener& listener)
    : present_(bindings.size()),
      timing_(timing),
      loop_(std::move(roster), seed,
            [this](std::size_t index) -> Status {
              bind(index, newcomers_.extract(loop_.roster().agents[index].hooks).mapped());
              return Done{};
            }),
      listener_(listener),
      streams_(~seed) {
  for (std::size_t index = 0; index < bindings.size(); ++index) bind(index, bindings[index]);
}

void PolicyArena::bind(std::size_t index, const PolicyBinding& binding) {
  if (index == members_.size()) members_.push_back({.random = SeededRandom(streams_.next())});
  Member& member = members_[index];
  member.batch = binding.batch;
  member.isSampled = binding.isSampled;
  if (!binding.recording) {
    member.recorder.reset();
  } else if (!member.recorder || member.recorder->recording() != binding.recording) {
    member.recorder = std::make_unique<EpisodeRecorder>(binding.recording);
    isRecorded_ = true;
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
    if (!member.hasDecided || !member.batch) continue;
    // The memory of another network means nothing to this one.
    if (const std::size_t size = member.batch->layout().stateSize; member.state.size() != size)
      member.state.assign(size, 0);
    member.batchRow = member.batch->add(group, agent.row, member.state, member.isSampled ? &member.random : nullptr);
  }
  return true;
}

void PolicyArena::beforeTick(bool haveBatchesRun) {
  if (haveBatchesRun && std::exchange(isDeciding_, false)) {
    if (const Status received = receive(); !received) return fail(received.failure());
  }
  if (hasStepped_) loop_.beforeTick();
}

Status PolicyArena::receive() {
  for (std::size_t index = 0; index < members_.size(); ++index) {
    const RosterEntry& agent = loop_.roster().agents[index];
    if (!members_[index].hasDecided || !agent.isPresent) continue;
    if (const Status taken = takeAction(agent, members_[index]); !taken) return taken;
  }
  if (const Status begun = loop_.beginStep(timing_, AutoReset::SameStep); !begun) return explain(begun.failure());
  hasStepped_ = true;
  for (std::size_t index = 0; isRecorded_ && index < members_.size(); ++index) {
    const RosterEntry& agent = loop_.roster().agents[index];
    const Member& member = members_[index];
    if (!member.hasDecided || !member.recorder || !agent.isPresent) continue;
    AgentGroup& group = loop_.groups()[agent.group];
    if (const Status written = member.recorder->beforeDecision(group, agent.row); !written) return written;
    member.recorder->action.assign(group.action(agent.row).begin(), group.action(agent.row).end());
  }
  return Done{};
}

Status PolicyArena::takeAction(const RosterEntry& agent, Member& member) {
  const std::span<float> action = loop_.groups()[agent.group].action(agent.row);
  ++member.steps;
  if (!member.batch) {
    ranges::fill(action, 0.0F);
    const Status chosen = agent.hooks->chooseAction(action);
    if (!chosen) return Failure{"Agent " + agent.description.name + ": " + chosen.failure().message};
    return Done{};
  }
  const PolicyBatch& batch = *member.batch;
  if (!batch.status()) return batch.status();
  ranges::copy(batch.action(member.batchRow), action.begin());
  ranges::copy(batch.nextState(member.batchRow), member.state.begin());
  return Done{};
}

// Names the file, if the fault is an action's.
Failure PolicyArena::explain(const Failure& refusal) {
  for (std::size_t index = 0; index < members_.size(); ++index) {
    const RosterEntry& agent = loop_.roster().agents[index];
    if (!members_[index].batch) continue;
    const Status valid = loop_.groups()[agent.group].prepareAction(agent.row);
    if (valid) continue;
    return {members_[index].batch->model().path() + " gave agent " + agent.description.name +
            " an action that it cannot take: " + valid.failure().message};
  }
  return refusal;
}

// A game's frames vary, so a step ends on the frame that is nearest to its end, and the next makes up the difference.
void PolicyArena::afterTick(double delta) {
  if (!loop_.isStepping()) return;
  if (isRecorded_) readInputs();
  elapsed_ += delta;
  const double period = timing_.ticks * timing_.delta;
  const double overrun = elapsed_ - period;
  const Status ticked = loop_.afterTick(overrun > -delta / 2 || isOver());
  if (!ticked) return fail(ticked.failure());
  if (loop_.isStepping()) return;
  elapsed_ = std::abs(overrun) <= (std::min)(delta, period / 2) ? overrun : 0;  // A hitch is not made up for.
  if (const Status scored = score(); !scored) fail(scored.failure());
}

void PolicyArena::readInputs() {
  for (std::size_t index = 0; index < members_.size(); ++index) {
    const RosterEntry& agent = loop_.roster().agents[index];
    const Member& member = members_[index];
    if (!member.hasDecided || !member.recorder || member.batch || !agent.isPresent) continue;
    agent.hooks->readInput(member.recorder->action);
  }
}

Status PolicyArena::score() {
  for (AgentGroup& group : loop_.groups()) {
    std::size_t endings = 0;
    for (std::size_t row = 0; row < group.rows(); ++row) {
      Member& member = members_[group.agents[row]];
      member.totalReward += group.rewards[row];
      const bool hasEnded = group.endings > 0 && (group.terminated[row] != 0 || group.truncated[row] != 0);
      if (member.recorder) {
        const Status written = member.recorder->afterStep(group, row, hasEnded ? std::optional(endings) : std::nullopt);
        if (!written) return written;
      }
      if (!hasEnded) continue;
      ranges::fill(member.state, 0.0F);
      const EpisodeScore episode{std::exchange(member.totalReward, 0), std::exchange(member.steps, 0),
                                 std::move(group.finalMetrics[endings++])};
      const RosterEntry& agent = loop_.roster().agents[group.agents[row]];
      if (listener_.onEpisode && agent.isPresent) listener_.onEpisode(agent, episode);
    }
  }
  return Done{};
}

void PolicyArena::add(std::shared_ptr<Agent> agent, PolicyBinding binding) {
  newcomers_[agent] = std::move(binding);
  ++present_;
  loop_.join(std::move(agent));
}

bool PolicyArena::remove(const Agent& agent, const Departure& departure) {
  const bool wasNew = std::erase_if(newcomers_, [&](const auto& each) { return each.first.get() == &agent; }) > 0;
  if (!loop_.leave(agent, departure) && !wasNew) return false;
  --present_;
  return true;
}

void PolicyArena::rebind(const std::function<void(const AgentDescription&, std::shared_ptr<PolicyBatch>&)>& visit) {
  for (std::size_t index = 0; index < members_.size(); ++index) {
    const RosterEntry& agent = loop_.roster().agents[index];
    if (!agent.isPresent) members_[index].batch.reset();
    if (members_[index].batch) visit(agent.description, members_[index].batch);
  }
  for (auto& [agent, binding] : newcomers_) {
    const Result<AgentDescription> description = agent->describe();
    if (description && binding.batch) visit(*description, binding.batch);
  }
}

void PolicyArena::fail(const Failure& failure) {
  AgentList agents;
  for (const RosterEntry& agent : loop_.roster().agents) agents.push_back(agent.hooks);
  for (const auto& each : newcomers_) agents.push_back(each.first);
  for (const std::shared_ptr<Agent>& agent : agents) {
    if (remove(*agent)) listener_.onError(*agent, failure);
  }
}

}  // namespace tfue
