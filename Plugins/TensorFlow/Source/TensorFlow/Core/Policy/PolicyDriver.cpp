#include "Core/Policy/PolicyDriver.h"

#include <algorithm>
#include <utility>

#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

Done runBatches(const std::vector<std::shared_ptr<PolicyBatch>>& batches) {
  for (const std::shared_ptr<PolicyBatch>& batch : batches) batch->run();
  return {};
}

}  // namespace

void PolicyDriver::add(std::shared_ptr<Agent> agent, PolicyOptions options) {
  remove(*agent);
  homes_[agent.get()];
  Future<LoadedModel> model = models_.load(options.file);
  newcomers_.push_back({std::move(agent), std::move(options), std::move(model)});
}

void PolicyDriver::remove(const Agent& agent) {
  const auto home = homes_.extract(&agent);
  if (home.empty()) return;
  if (const std::shared_ptr<PolicyArena> arena = home.mapped().lock()) {
    arena->remove(agent);
  } else {
    std::erase_if(newcomers_, [&](const Newcomer& each) { return each.agent.get() == &agent; });
  }
}

bool PolicyDriver::isBusy() const {
  return (flight_ && flight_->get() == nullptr) ||
         ranges::any_of(newcomers_, [](const Newcomer& each) { return each.model->get() == nullptr; });
}

// Each arena is visited once here and once after the tick: a crowd does not fit in the processor's cache.
void PolicyDriver::beforeTick(StepTiming timing) {
  timing_ = timing;
  admitNewcomers();
  runBatches(onThread_.batches);
  const bool hasLanded = flight_ && flight_->get() != nullptr;
  if (hasLanded) flight_.reset();
  for (const std::shared_ptr<PolicyArena>& arena : onThread_.arenas) arena->beforeTick(true);
  for (const std::shared_ptr<PolicyArena>& arena : offThread_.arenas) arena->beforeTick(hasLanded);
}

void PolicyDriver::afterTick(double delta) {
  advance(onThread_, delta, true);
  if (advance(offThread_, delta, !flight_)) {
    flight_ = worker_.post([batches = offThread_.batches] { return runBatches(batches); });
  }
}

bool PolicyDriver::advance(Lane& lane, double delta, bool canSubmit) {
  bool hasSubmitted = false;
  bool hasLeavers = false;
  for (const std::shared_ptr<PolicyArena>& arena : lane.arenas) {
    arena->afterTick(delta);
    if (canSubmit && arena->submit()) hasSubmitted = true;
    if (arena->isOver()) hasLeavers = true;
  }
  if (hasLeavers) std::erase_if(lane.arenas, [](const std::shared_ptr<PolicyArena>& arena) { return arena->isOver(); });
  return hasSubmitted;
}

// All at once, so that an arena whose agents use several files is not split.
void PolicyDriver::admitNewcomers() {
  if (ranges::any_of(newcomers_, [](const Newcomer& each) { return each.model->get() == nullptr; })) return;
  std::vector<std::vector<Newcomer>> arenas;
  std::map<std::string, std::size_t> places;
  for (Newcomer& newcomer : std::exchange(newcomers_, {})) {
    const Result<AgentDescription> description = newcomer.agent->describe();
    const bool isAlone = !description || description->arena.empty();
    const std::size_t place = isAlone ? arenas.size() : places.emplace(description->arena, arenas.size()).first->second;
    if (place == arenas.size()) arenas.emplace_back();
    arenas[place].push_back(std::move(newcomer));
  }
  for (std::vector<Newcomer>& members : arenas) {
    // An earlier arena's hooks may have removed them, or added them anew.
    std::erase_if(members, [&](const Newcomer& each) {
      return !homes_.contains(each.agent.get()) || ranges::count(newcomers_, each.agent, &Newcomer::agent) > 0;
    });
    if (members.empty()) continue;
    const Status admitted = admit(members);
    for (const Newcomer& member : members) {
      if (!admitted && homes_.erase(member.agent.get()) > 0) listener_.onError(*member.agent, admitted.failure());
    }
  }
}

Status PolicyDriver::admit(const std::vector<Newcomer>& members) {
  AgentList agents;
  for (const Newcomer& member : members) agents.push_back(member.agent);
  Result<Roster> roster = Roster::of(agents);
  if (!roster) return roster.failure();

  const bool isOffThread = ranges::any_of(members, &PolicyOptions::isOffThread, &Newcomer::options);
  Lane& lane = isOffThread ? offThread_ : onThread_;
  std::vector<PolicyBinding> bindings;
  for (const Newcomer& member : members) {
    const Result<PolicyBinding> found = bind(member, roster->agents[bindings.size()].description, lane);
    if (!found) return found.failure();
    bindings.push_back(*found);
  }
  const auto arena =
      std::make_shared<PolicyArena>(std::move(*roster), bindings, timing_, members[0].options.seed, listener_);
  for (const Newcomer& member : members) homes_[member.agent.get()] = arena;
  lane.arenas.push_back(arena);
  arena->start();
  if (!isOffThread) arena->submit();
  return Done{};
}

Result<PolicyBinding> PolicyDriver::bind(const Newcomer& newcomer, const AgentDescription& description, Lane& lane) {
  const LoadedModel& model = *newcomer.model->get();
  if (!model) return model.failure();
  if (!files_.contains(model->get())) {
    const Result<PolicyFile> file = PolicyFile::read(*model);
    if (!file) return file.failure();
    files_.emplace(model->get(), *file);
  }
  const Result<PolicyLayout> layout = files_.at(model->get()).layoutFor(description, timing_);
  if (!layout) return layout.failure();
  auto batch = ranges::find_if(lane.batches, [&](const std::shared_ptr<PolicyBatch>& each) {
    return &each->model() == model->get() && each->layout() == *layout;
  });
  if (batch == lane.batches.end()) batch = lane.batches.insert(batch, std::make_shared<PolicyBatch>(*model, *layout));
  return PolicyBinding{*batch, newcomer.options.isSampled};
}

}  // namespace tfue
