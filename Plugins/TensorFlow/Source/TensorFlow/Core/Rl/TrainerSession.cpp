#include "Core/Rl/TrainerSession.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "Core/Rl/StepMessages.h"
#include "Core/Values/Floats.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

constexpr std::uint8_t kWaitFlag = 4;
constexpr std::uint32_t kMaxIdleSteps = 10'000;

template <typename Number>
std::vector<Number> numbersIn(std::span<const std::byte> data) {
  std::vector<Number> numbers(data.size() / sizeof(Number));
  if (!numbers.empty()) std::memcpy(numbers.data(), data.data(), numbers.size() * sizeof(Number));
  return numbers;
}

}  // namespace

TrainerSession::~TrainerSession() {
  for (const auto& [place, values] : overrides_) {
    const RosterEntry& agent = loop_->roster().agents[place.first];
    if (agent.isPresent) static_cast<void>(agent.hooks->writeProperty(place.second, values.original));
  }
}

void TrainerSession::join(std::shared_ptr<Agent> agent) {
  if (loop_) loop_->join(std::move(agent));
}

void TrainerSession::leave(const Agent& agent, const Departure& departure) {
  if (loop_) loop_->leave(agent, departure);
}

Status TrainerSession::applyOverrides(std::size_t index) {
  const RosterEntry& agent = loop_->roster().agents[index];
  for (auto each = overrides_.lower_bound({index, 0}); each != overrides_.end() && each->first.first == index; ++each) {
    const std::size_t property = each->first.second;
    Override& values = each->second;
    std::vector<double> own(values.wanted.size());
    Status status = agent.hooks->readProperty(property, own);
    if (status && (own != values.wanted || isNan(static_cast<float>(values.original[0])))) values.original = own;
    if (status) status = agent.hooks->writeProperty(property, values.wanted);
    if (!status) return agent.blame(status.failure());
  }
  return Done{};
}

void TrainerSession::handle(const Frame& request, std::vector<std::byte>& out) {
  requestTime_ = Clock::now();
  if (const Status answered = answer(request, out); !answered) replyWithError(answered.failure(), out);
}

void TrainerSession::afterTick(std::vector<std::byte>& out) {
  if (const Status ticked = loop_->afterTick(); !ticked) {
    replyWithError(ticked.failure(), out);
  } else if (!loop_->isStepping()) {
    replyWithState(out);
  }
}

Status TrainerSession::answer(const Frame& request, std::vector<std::byte>& out) {
  if (!loop_) return start(request, out);
  switch (request.kind) {
    case FrameKind::Reset:
      return reset(request, out);
    case FrameKind::Step:
      return step(request);
    case FrameKind::Property:
      return accessProperty(request, out);
    case FrameKind::Render:
      return render(request, out);
    default:
      return Failure{"A game takes no such request."};
  }
}

Status TrainerSession::start(const Frame& request, std::vector<std::byte>& out) {
  if (request.kind != FrameKind::Layout)
    return Failure{"This is a game's port for trainers: ask for its layout first."};
  Result<Roster> roster = Roster::fixed(host_.findAgents(), request.id);
  if (!roster) return roster.failure();
  appendFrame(out, {.kind = FrameKind::Layout, .text = layoutJson(*roster, settings_.timing)});
  loop_.emplace(std::move(*roster), settings_.seed.value_or(std::strtoull(randomHex(8).c_str(), nullptr, 16)),
                [this](std::size_t index) { return applyOverrides(index); });
  if (settings_.seed && host_.seedEngine) host_.seedEngine(*settings_.seed);
  return Done{};
}

Status TrainerSession::reset(const Frame& request, std::vector<std::byte>& out) {
  const std::vector<std::int64_t> seeds = numbersIn<std::int64_t>(request.data);
  if (!seeds.empty() && seeds[0] >= 0 && host_.seedEngine) host_.seedEngine(static_cast<std::uint64_t>(seeds[0]));
  const Status status = loop_->reset(seeds);
  if (status) replyWithState(out);
  return status;
}

Status TrainerSession::step(const Frame& request) {
  const Result<StepTiming> timing = readStep(request.data, loop_->groups());
  if (!timing) return timing.failure();
  const int autoReset = request.flags & ~kWaitFlag;
  if (autoReset > static_cast<int>(AutoReset::Disabled)) return Failure{"No such auto-reset mode exists."};
  const bool isWait = (request.flags & kWaitFlag) != 0;
  if (const Status counted = countIdleStep(isWait); !counted) return counted;
  return loop_->beginStep(*timing, static_cast<AutoReset>(autoReset), isWait);
}

// A trainer would otherwise step an empty game for ever.
Status TrainerSession::countIdleStep(bool isWait) {
  const auto isDeciding = [](const AgentGroup& group) { return ranges::find(group.active, 1) != group.active.end(); };
  idleSteps_ = !isWait && ranges::any_of(loop_->groups(), isDeciding) ? 0 : idleSteps_ + 1;
  if (idleSteps_ <= kMaxIdleSteps) return Done{};
  idleSteps_ = 0;
  return Failure{std::string(isWait ? "An arena has had no agent" : "The game has had no agent") + " to decide for " +
                 std::to_string(kMaxIdleSteps) +
                 " steps. Spawn one or put one in play, have one request a decision, or end the episode."};
}

Status TrainerSession::accessProperty(const Frame& request, std::vector<std::byte>& out) {
  const std::vector<RosterEntry>& agents = loop_->roster().agents;
  std::vector<std::pair<std::size_t, std::size_t>> places;
  std::size_t size = 0;
  for (std::size_t agent = 0; agent < agents.size(); ++agent) {
    const std::vector<ExposedProperty>& exposed = agents[agent].description.properties;
    const auto found = ranges::find(exposed, request.name, &ExposedProperty::name);
    if (found == exposed.end()) continue;
    places.emplace_back(agent, static_cast<std::size_t>(found - exposed.begin()));
    size = found->size;
  }
  const std::vector<double> wanted = numbersIn<double>(request.data);
  if (places.empty()) return Failure{"No agent exposes a property '" + std::string(request.name) + "'."};
  if (!wanted.empty() && wanted.size() != places.size() * size)
    return Failure{"A property needs a row for each agent."};

  std::vector<double> values(places.size() * size, std::numeric_limits<double>::quiet_NaN());
  const auto row = [size](auto& all, std::size_t index) { return std::span(all).subspan(index * size, size); };
  // Agents may share a property, so all old values are read before any is written.
  for (std::size_t index = 0; index < places.size(); ++index) {
    const RosterEntry& agent = agents[places[index].first];
    if (!agent.isPresent) continue;
    const Status read = agent.hooks->readProperty(places[index].second, row(values, index));
    if (!read) return agent.blame(read.failure());
  }
  for (std::size_t index = 0; index < places.size() && !wanted.empty(); ++index) {
    if (isNan(static_cast<float>(wanted[index * size]))) continue;
    const RosterEntry& agent = agents[places[index].first];
    if (agent.isPresent) {
      const Status written = agent.hooks->writeProperty(places[index].second, row(wanted, index));
      if (!written) return agent.blame(written.failure());
    }
    Override& kept = overrides_[places[index]];
    if (kept.original.empty()) kept.original.assign(row(values, index).begin(), row(values, index).end());
    kept.wanted.assign(row(wanted, index).begin(), row(wanted, index).end());
  }
  appendFrame(out, {.kind = FrameKind::Property, .data = std::as_bytes(std::span(values))});
  return Done{};
}

Status TrainerSession::render(const Frame& request, std::vector<std::byte>& out) {
  const std::vector<RosterEntry>& agents = loop_->roster().agents;
  Failure failure{"The game has no agent in arena " + std::to_string(request.id) + "."};
  for (const RosterEntry& agent : agents) {
    if (agent.arena != request.id || !agent.isPresent) continue;
    const Result<Tensor> picture = agent.hooks->render();
    if (picture) {
      const auto width = static_cast<std::uint64_t>(picture->shape[1]);
      appendFrame(out, {.kind = FrameKind::Render, .id = width, .data = picture->bytes});
      return Done{};
    }
    failure = agent.blame(picture.failure());
  }
  return failure;
}

void TrainerSession::replyWithState(std::vector<std::byte>& out) {
  engineTime_ += Clock::now() - requestTime_;
  const auto nanoseconds = std::chrono::duration_cast<std::chrono::nanoseconds>(engineTime_).count();
  appendState(out, *loop_, static_cast<std::uint64_t>(nanoseconds));
}

void TrainerSession::replyWithError(const Failure& failure, std::vector<std::byte>& out) const {
  if (host_.log) host_.log(failure.message);
  appendFrame(out, {.kind = FrameKind::Error, .text = failure.message});
}

}  // namespace tfue
