// The part of PolicyLoop that follows agents as they come, fail and go.

#include <utility>

#include "Core/Policy/PolicyLoop.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

// A step passes over a crowd several times, and finds this many agents still in the processor's cache.
constexpr std::size_t kMaxCrowdSize = 64;

}  // namespace

PolicyLoop::PolicyLoop(Roster roster, const std::vector<PolicyBinding>& bindings, StepTiming timing, std::uint64_t seed,
                       const PolicyListener& listener)
    : clocks_(1),
      present_(bindings.size()),
      timing_(timing),
      isCrowd_(isAlone(roster)),
      loop_(
          std::move(roster), seed,
          [this](std::size_t index) -> Status {
            bind(index, newcomers_.extract(loop_.roster().agents[index].hooks).mapped());
            return Done{};
          },
          isCrowd_
              ? [this](
                    std::size_t index,
                    const Failure& cause) { fail(IndexRange::only(index), blame(loop_.roster().agents[index], cause)); }
              : StepLoop::FaultListener()),
      listener_(listener),
      streams_(~seed) {
  for (std::size_t index = 0; index < bindings.size(); ++index) bind(index, bindings[index]);
}

void PolicyLoop::bind(std::size_t index, const PolicyBinding& binding) {
  if (index == members_.size()) members_.push_back({.random = SeededRandom(streams_.next())});
  Member& member = members_[index];
  const bool isSameNetwork = member.batch && binding.batch &&
                             member.batch->model().path() == binding.batch->model().path() &&
                             member.batch->layout().prefix == binding.batch->layout().prefix;
  if (!isSameNetwork) member.state.clear();
  member.batch = binding.batch;
  member.isSampled = binding.isSampled;
  if (!binding.recording) {
    member.recorder.reset();
  } else if (!member.recorder || member.recorder->recording() != binding.recording) {
    member.recorder = std::make_unique<EpisodeRecorder>(binding.recording);
    isRecorded_ = true;
  }
}

void PolicyLoop::add(std::shared_ptr<Agent> agent, PolicyBinding binding) {
  newcomers_[agent] = std::move(binding);
  ++present_;
  loop_.join(std::move(agent));
}

bool PolicyLoop::hasRoom() const {
  return isCrowd_ && clocks_.size() - vacantArenas_ < kMaxCrowdSize;
}

bool PolicyLoop::fits(const AgentDescription& agent, StepTiming timing) const {
  return timing == timing_ && loop_.roster().fitsFirstGroup(agent);
}

void PolicyLoop::addAlone(RosterEntry agent, const PolicyBinding& binding, std::uint64_t seed) {
  const auto vacant = ranges::find(clocks_, Stage::Vacant, &ArenaClock::stage);
  const auto arena = static_cast<std::size_t>(vacant - clocks_.begin());
  if (arena == clocks_.size()) {
    clocks_.emplace_back();
    members_.emplace_back();
  } else {
    --vacantArenas_;
  }
  clocks_[arena] = {};
  members_[arena].random = SeededRandom(SeededRandom(~seed).next());  // As if it were the first of its loop.
  bind(arena, binding);
  loop_.seatAlone(arena, std::move(agent), seed);
  ++present_;
}

bool PolicyLoop::remove(const Agent& agent, const Departure& departure) {
  const bool wasNew = std::erase_if(newcomers_, [&](const auto& each) { return each.first.get() == &agent; }) > 0;
  if (!loop_.leave(agent, departure) && !wasNew) return false;
  --present_;
  hasLeavers_ = true;
  return true;
}

void PolicyLoop::clearDesertedArenas() {
  if (!isCrowd_ || !std::exchange(hasLeavers_, false)) return;
  for (const std::size_t arena : loop_.allArenas()) {
    Stage& stage = clocks_[arena].stage;
    if (stage == Stage::Vacant || !isDeserted(arena)) continue;
    if (stage == Stage::Stepping) {  // The next tick ends its episode, with what it had earned when it left.
      hasLeavers_ = true;
      continue;
    }
    stage = Stage::Vacant;
    members_[arena] = {};
    loop_.clearArena(arena);
    ++vacantArenas_;
  }
}

void PolicyLoop::rebind(const std::function<void(const AgentDescription&, std::shared_ptr<PolicyBatch>&)>& visit) {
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

void PolicyLoop::fail(IndexRange arenas, const Failure& failure) {
  setStage(arenas, Stage::Failed);
  AgentList agents;
  for (const std::size_t index : loop_.agentsOf(arenas)) {
    const RosterEntry& agent = loop_.roster().agents[index];
    if (agent.isPresent) agents.push_back(agent.hooks);
  }
  for (const auto& each : newcomers_) agents.push_back(each.first);
  // All have let go of their inputs before the game hears of it.
  AgentList stopped;
  for (const std::shared_ptr<Agent>& agent : agents) {
    if (remove(*agent)) stopped.push_back(agent);
  }
  for (const std::shared_ptr<Agent>& agent : stopped) listener_.onError(*agent, failure);
}

// An agent's place in a crowd would tell the game nothing.
Failure PolicyLoop::blame(const RosterEntry& agent, const Failure& cause) {
  return blameAgent(agent.description.name, 0, cause);
}

}  // namespace tfue
