#include "Core/Policy/PolicyDriver.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

Done runBatches(const std::vector<std::shared_ptr<PolicyBatch>>& batches) {
  for (const std::shared_ptr<PolicyBatch>& batch : batches) batch->run();
  return {};
}

bool isRunning(const std::weak_ptr<PolicyLoop>& loop) {
  return !loop.expired() && !loop.lock()->isOver();
}

}  // namespace

void PolicyDriver::add(std::shared_ptr<Agent> agent, PolicyOptions options) {
  remove(*agent);
  homes_[agent.get()];
  Future<LoadedModel> model;
  if (!options.file.empty()) {
    watcher_.watch(options.file, {options.device});
    model = models_.load(options.file, {options.device});
  }
  newcomers_.push_back({std::move(agent), std::move(options), std::move(model)});
}

void PolicyDriver::remove(const Agent& agent, const Departure& departure) {
  const auto home = homes_.extract(&agent);
  if (home.empty()) return;
  if (const std::shared_ptr<PolicyLoop> loop = home.mapped().lock()) {
    loop->remove(agent, departure);
  } else {
    std::erase_if(newcomers_, [&](const Newcomer& each) { return each.agent.get() == &agent; });
  }
}

bool PolicyDriver::isBusy() const {
  return (flight_ && flight_->get() == nullptr) || ranges::any_of(newcomers_, &Newcomer::isLoading);
}

// Each loop is visited once here and once after the tick, as together they may not fit in the processor's cache.
void PolicyDriver::beforeTick(StepTiming timing) {
  timing_ = timing;
  admitNewcomers();
  runBatches(onThread_.batches);
  const bool hasLanded = flight_ && flight_->get() != nullptr;
  if (hasLanded) flight_.reset();
  for (const std::shared_ptr<PolicyLoop>& loop : onThread_.loops) loop->beforeTick(true);
  for (const std::shared_ptr<PolicyLoop>& loop : offThread_.loops) loop->beforeTick(hasLanded);
  if (!flight_ && newcomers_.empty()) reloadChangedFiles();
}

void PolicyDriver::afterTick(double delta) {
  advance(onThread_, delta, true);
  if (namedArenas_.size() > 2 * (onThread_.loops.size() + offThread_.loops.size())) {
    std::erase_if(namedArenas_, [](const auto& each) { return each.second.loop.expired(); });
  }
  if (advance(offThread_, delta, !flight_)) {
    flight_ = worker_.post([batches = offThread_.batches] { return runBatches(batches); });
  }
}

bool PolicyDriver::advance(Lane& lane, double delta, bool canSubmit) {
  bool hasSubmitted = false;
  bool isAnyOver = false;
  for (const std::shared_ptr<PolicyLoop>& loop : lane.loops) {
    loop->afterTick(delta);
    const bool hadRoom = loop->hasRoom();
    loop->clearDesertedArenas();
    if (!hadRoom && loop->hasRoom()) lane.crowdsWithRoom.push_back(loop);
    if (loop->isOver()) isAnyOver = true;
    if (canSubmit && loop->submit()) hasSubmitted = true;
  }
  if (isAnyOver) {
    const auto isOver = [](const std::shared_ptr<PolicyLoop>& loop) { return loop->isOver(); };
    std::erase_if(lane.loops, isOver);
    std::erase_if(lane.crowdsWithRoom, isOver);
  }
  return hasSubmitted;
}

// All at once, so that an arena whose agents use several files is not split.
void PolicyDriver::admitNewcomers() {
  if (ranges::any_of(newcomers_, &Newcomer::isLoading)) return;
  std::vector<std::vector<Newcomer>> arenas;
  std::map<std::string, std::size_t> places;
  std::vector<std::pair<std::shared_ptr<Agent>, Failure>> refused;
  for (Newcomer& newcomer : std::exchange(newcomers_, {})) {
    const Result<AgentDescription> description = newcomer.agent->describe();
    const bool isAlone = !description || description->arena.empty();
    const auto home = isAlone ? namedArenas_.end() : namedArenas_.find(description->arena);
    if (home != namedArenas_.end() && isRunning(home->second.loop)) {
      if (const Status joined = join(newcomer, home->second); !joined)
        refused.emplace_back(newcomer.agent, joined.failure());
      continue;
    }
    const std::size_t place = isAlone ? arenas.size() : places.emplace(description->arena, arenas.size()).first->second;
    if (place == arenas.size()) arenas.emplace_back();
    arenas[place].push_back(std::move(newcomer));
  }
  for (const auto& [agent, failure] : refused) {
    if (homes_.erase(agent.get()) > 0) listener_.onError(*agent, failure);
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
  Result<Roster> roster = Roster::growing(agents);
  if (!roster) return roster.failure();

  const bool isOffThread = ranges::any_of(members, &PolicyOptions::isOffThread, &Newcomer::options);
  Lane& lane = isOffThread ? offThread_ : onThread_;
  std::vector<PolicyBinding> bindings;
  for (const Newcomer& member : members) {
    const Result<PolicyBinding> found = bind(member, roster->agents[bindings.size()].description, timing_, lane);
    if (!found) return found.failure();
    bindings.push_back(*found);
  }
  const std::string name = roster->agents[0].description.arena;
  const std::shared_ptr<PolicyLoop> loop = seat(std::move(*roster), bindings, members[0].options.seed, lane);
  for (const Newcomer& member : members) homes_[member.agent.get()] = loop;
  if (!name.empty()) namedArenas_[name] = {loop, &lane};
  loop->start();
  if (!isOffThread) loop->submit();
  return Done{};
}

// An agent with no arena goes into a crowd that it fits. All others get a new loop.
std::shared_ptr<PolicyLoop> PolicyDriver::seat(Roster roster, const std::vector<PolicyBinding>& bindings,
                                               std::uint64_t seed, Lane& lane) {
  std::vector<std::shared_ptr<PolicyLoop>>& crowds = lane.crowdsWithRoom;
  if (PolicyLoop::isAlone(roster)) {
    const auto fits = [&](const auto& crowd) { return crowd->fits(roster.agents[0].description, timing_); };
    if (const auto found = std::find_if(crowds.rbegin(), crowds.rend(), fits); found != crowds.rend()) {
      const std::shared_ptr<PolicyLoop> crowd = *found;
      crowd->addAlone(std::move(roster.agents[0]), bindings[0], seed);
      if (!crowd->hasRoom()) crowds.erase(std::next(found).base());
      return crowd;
    }
  }
  const auto loop = std::make_shared<PolicyLoop>(std::move(roster), bindings, timing_, seed, listener_);
  lane.loops.push_back(loop);
  if (loop->hasRoom()) crowds.push_back(loop);
  return loop;
}

Status PolicyDriver::join(const Newcomer& newcomer, const NamedArena& home) {
  const std::shared_ptr<PolicyLoop> loop = home.loop.lock();
  const Result<Roster> alone = Roster::growing({newcomer.agent});  // So that a faulty one stops no other.
  if (!alone) return alone.failure();
  const Result<PolicyBinding> binding = bind(newcomer, alone->agents[0].description, loop->timing(), *home.lane);
  if (!binding) return binding.failure();
  homes_[newcomer.agent.get()] = loop;
  loop->add(newcomer.agent, *binding);
  return Done{};
}

Result<PolicyBinding> PolicyDriver::bind(const Newcomer& newcomer, const AgentDescription& description,
                                         StepTiming timing, Lane& lane) {
  PolicyBinding binding{.isSampled = newcomer.options.isSampled};
  if (newcomer.model) {
    const LoadedModel& model = *newcomer.model->get();
    if (!model) return model.failure();
    const Result<std::shared_ptr<PolicyBatch>> batch = batchFor(*model, description, timing, lane);
    if (!batch) return batch.failure();
    binding.batch = *batch;
  }
  if (!newcomer.options.recordTo.empty()) {
    const Result<std::shared_ptr<Recording>> recording = recordingFor(newcomer.options.recordTo, description, timing);
    if (!recording) return recording.failure();
    binding.recording = *recording;
  }
  return binding;
}

Result<std::shared_ptr<PolicyBatch>> PolicyDriver::batchFor(const std::shared_ptr<const OnnxModel>& model,
                                                            const AgentDescription& description, StepTiming timing,
                                                            Lane& lane) {
  if (!files_.contains(model.get())) {
    const Result<PolicyFile> file = PolicyFile::read(model);
    if (!file) return file.failure();
    files_.emplace(model.get(), *file);
  }
  const Result<PolicyLayout> layout = files_.at(model.get()).layoutFor(description, timing);
  if (!layout) return layout.failure();
  auto batch = ranges::find_if(lane.batches, [&](const std::shared_ptr<PolicyBatch>& each) {
    return &each->model() == model.get() && each->layout() == *layout;
  });
  if (batch == lane.batches.end()) batch = lane.batches.insert(batch, std::make_shared<PolicyBatch>(model, *layout));
  return *batch;
}

Result<std::shared_ptr<Recording>> PolicyDriver::recordingFor(const std::string& folder,
                                                              const AgentDescription& description, StepTiming timing) {
  for (auto each = recordings_.lower_bound(folder); each != recordings_.upper_bound(folder); ++each) {
    if (each->second->isFor(description, timing)) return each->second;
  }
  Result<Recording> recording = Recording::create(folder, description, timing);
  if (!recording) return recording.failure();
  return recordings_.emplace(folder, std::make_shared<Recording>(std::move(*recording)))->second;
}

}  // namespace tfue
