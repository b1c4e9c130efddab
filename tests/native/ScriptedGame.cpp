// A game for tests/rl, with a packaged game's flags. Its first argument picks the agents:
//   counter COUNT   COUNT agents in each arena, steered by their exposed properties
//   echo            observes its last action, in every kind of space
//   wide FLOATS     one large observation
//   malformed FAULT a counter whose description is wrong
// With "two-arenas" among the arguments it has two, whatever the trainer would like.

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

#include "Core/Rl/TrainerLink.h"

namespace {

using namespace tfue;

struct GameClock {
  int ticks = 0;
  double seconds = 0;
} gameClock;

class Counter : public Agent {
 public:
  Counter(std::string name, std::string arena) : name_(std::move(name)), arena_(std::move(arena)) {}

  Result<AgentDescription> describe() override {
    AgentDescription description{
        .name = name_,
        .arena = arena_,
        .observations = {Field::box("ticks", {1}), Field::box("clock", {2}), Field::bytes("picture", {2, 3, 1}),
                         Field::box("calls", {3}), Field::box("seed", {1})},
        .actions = {Field::discrete("choice", 3)},
        .hasMask = true,
        .maxSteps = 20};
    for (const auto& [name, value] : knobs_) description.properties.push_back({name, 1});
    return description;
  }

  void reset(std::int32_t seed) override {
    seed_ = static_cast<float>(seed);
    start_ = gameClock.ticks;
    calls_ = {};
  }

  Status observe(ObservationWriter& out) override {
    const std::vector<float> age(knob("extra_values") > 0 ? 2 : 1,
                                 static_cast<float>(ticks()) / divisor("nan_observation"));
    out.write(age);
    out.write(std::array{static_cast<float>(gameClock.ticks), static_cast<float>(gameClock.seconds)});
    out.write(std::vector(6, static_cast<std::uint8_t>(gameClock.ticks)));
    out.write(calls_);
    if (knob("missing_field") <= 0) out.write(std::array{seed_});
    return Done{};
  }

  Status mask(std::span<std::uint8_t> allowed) override {
    std::fill_n(allowed.begin(), static_cast<int>(knob("masked")), std::uint8_t{0});
    return Done{};
  }

  void act(std::span<const float>, bool isNew) override {
    if (isNew) actionStart_ = gameClock.ticks;
    calls_[0] += isNew ? 1 : 0;
    calls_[1] += 1;
    if (knob("sleep") <= 0) return;
    std::puts("sleeping");
    std::fflush(stdout);
    std::this_thread::sleep_for(Seconds(knob("sleep")));
  }

  void release() override { calls_[2] += 1; }
  bool isActionRunning() override { return gameClock.ticks - actionStart_ < knob("action_ticks"); }

  RewardAndEnding computeReward() override {
    return {.reward = static_cast<float>(knob("reward")) / divisor("nan_reward"),
            .teamReward = static_cast<float>(knob("team_reward")),
            .ending = ticks() >= knob("end_arena_tick")  ? Ending::WholeArena
                      : ticks() >= knob("end_tick")      ? Ending::Terminated
                      : ticks() >= knob("truncate_tick") ? Ending::Truncated
                                                         : Ending::None};
  }

  Metrics metrics() override { return {{"ticks \"lived\"\n", ticks()}}; }

  Status readProperty(std::size_t index, std::span<double> values) override {
    values[0] = knobAt(index);
    return Done{};
  }

  Status writeProperty(std::size_t index, std::span<const double> values) override {
    knobAt(index) = values[0];
    return Done{};
  }

 private:
  int ticks() const { return gameClock.ticks - start_; }
  double knob(const char* name) const { return knobs_.find(name)->second; }
  double& knobAt(std::size_t index) { return std::next(knobs_.begin(), static_cast<int>(index))->second; }
  float divisor(const char* fault) const { return knob(fault) > 0 ? std::numeric_limits<float>::quiet_NaN() : 1; }

  std::string name_;
  std::string arena_;
  std::map<std::string, double> knobs_{{"end_tick", 1e9}, {"truncate_tick", 1e9}, {"end_arena_tick", 1e9},
                                       {"reward", 1},     {"team_reward", 0},     {"action_ticks", 0},
                                       {"sleep", 0},      {"masked", 0},          {"nan_observation", 0},
                                       {"nan_reward", 0}, {"extra_values", 0},    {"missing_field", 0}};
  std::array<float, 3> calls_{};  ///< New actions, ticks acted, and releases.
  float seed_ = 0;
  int start_ = 0;
  int actionStart_ = 0;
};

class Malformed final : public Counter {
 public:
  Malformed(const std::string& name, std::string fault) : Counter(name, "only"), fault_(std::move(fault)) {}

  Result<AgentDescription> describe() override {
    AgentDescription description = *Counter::describe();
    if (fault_ == "no-actions") description.actions.clear();
    if (fault_ == "same-field") description.observations[1].name = "ticks";
    if (fault_ == "empty-field") description.observations[0].shape = {0};
    if (fault_ == "bounds") description.actions = {Field::box("move", {1}, 1, -1)};
    if (fault_ == "no-choices") description.actions[0].choices = {0};
    if (fault_ == "other-spaces") description.actions[0].choices = {4};
    if (fault_ == "same-name") description.name = "first";
    return description;
  }

 private:
  std::string fault_;
};

class Echo final : public Agent {
 public:
  Result<AgentDescription> describe() override {
    // Not in alphabetical order.
    const std::vector fields{Field::box("move", {2}, -1, 1), Field::discrete("jump", 5),
                             Field::multiDiscrete("aim", {2, 7}), Field::multiBinary("buttons", 3)};
    return AgentDescription{.name = "écho", .observations = fields, .actions = fields};
  }

  void reset(std::int32_t) override { last_ = {}; }
  void act(std::span<const float> action, bool) override { std::ranges::copy(action, last_.begin()); }
  RewardAndEnding computeReward() override { return {.reward = last_[0]}; }

  Status observe(ObservationWriter& out) override {
    const std::span<const float> all = last_;
    for (const auto part : {all.subspan(0, 2), all.subspan(2, 1), all.subspan(3, 2), all.subspan(5, 3)})
      out.write(part);
    return Done{};
  }

 private:
  std::array<float, 8> last_{};
};

class Wide final : public Agent {
 public:
  explicit Wide(std::int64_t floats) : floats_(floats) {}

  Result<AgentDescription> describe() override {
    return AgentDescription{
        .name = "wide", .observations = {Field::box("all", {floats_})}, .actions = {Field::box("all", {floats_})}};
  }

  void reset(std::int32_t) override { values_.assign(static_cast<std::size_t>(floats_), 0); }
  void act(std::span<const float> action, bool) override { std::ranges::copy(action, values_.begin()); }
  RewardAndEnding computeReward() override { return {}; }

  Status observe(ObservationWriter& out) override {
    out.write(values_);
    return Done{};
  }

 private:
  std::int64_t floats_;
  std::vector<float> values_;
};

void addArena(AgentList& agents, std::span<const std::string> arguments, const std::string& arena) {
  if (arguments[0] == "echo") agents.push_back(std::make_shared<Echo>());
  if (arguments[0] == "wide") agents.push_back(std::make_shared<Wide>(std::stoll(arguments[1])));
  if (arguments[0] == "malformed") {
    agents = {std::make_shared<Counter>("first", "only"), std::make_shared<Malformed>("second", arguments[1])};
  }
  for (int index = 0; arguments[0] == "counter" && index < std::stoi(arguments[1]); ++index) {
    agents.push_back(std::make_shared<Counter>("counter_" + std::to_string(index), arena));
  }
}

}  // namespace

int main(int count, char** values) {
  const std::vector<std::string> arguments(values + 1, values + count);
  const Result<TrainerSettings> settings = withCommandLine({.timing = {1, 0.5}}, arguments);
  const bool isFixed = std::ranges::count(arguments, "two-arenas") > 0;
  AgentList agents;
  for (std::size_t arena = 0; arena < (isFixed ? 2 : std::max<std::size_t>(settings->arenas, 1)); ++arena) {
    addArena(agents, arguments, std::to_string(arena));
  }
  const auto link = TrainerLink::open(*settings, {.findAgents = [&] { return agents; }});
  if (!link) return 1;
  std::printf("127.0.0.1:%d\n", (*link)->port());
  std::fflush(stdout);
  (*link)->run([](double delta) { gameClock = {gameClock.ticks + 1, gameClock.seconds + delta}; });
  return 0;
}
