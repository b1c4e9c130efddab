// A game for tests/policy. It follows the JSON script on its standard input, and prints a JSON line for each event.
// Its agents read their observations and masks from the rows of a file, one row for each decision.

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <iterator>
#include <thread>

#include "Core/Json/JsonFields.h"
#include "Core/Policy/PolicyDriver.h"
#include "Core/Policy/PolicyMetadata.h"

namespace {

using namespace tfue;

int frame = 0;
PolicyDriver* driver = nullptr;

const Json& at(const Json& object, const char* name) {
  static const Json missing;
  const Json* found = findField(object, name);
  return found != nullptr ? *found : missing;
}

template <typename Number = double>
Number number(const Json& value) {
  return static_cast<Number>(value.toNumber().value_or(0));
}

template <typename Number>
std::vector<Number> numbers(const Json& list) {
  std::vector<Number> values;
  std::ranges::transform(list.items, std::back_inserter(values), number<Number>);
  return values;
}

template <typename Numbers>
Json listOf(const Numbers& values) {
  Json list{Json::Kind::Array};
  for (const auto value : values) list.items.push_back(Json::number(static_cast<double>(value)));
  return list;
}

void report(const char* event, const std::string& who, Json value = {}) {
  const Json line{.kind = Json::Kind::Array,
                  .items = {Json::string(event), Json::string(who), Json::integer(frame), std::move(value)}};
  std::puts(writeJson(line).c_str());
}

std::vector<float> presentEntities(const Field& field, std::span<const float> rows) {
  std::vector<float> values;
  for (const auto width = static_cast<std::size_t>(field.shape[1]); !rows.empty(); rows = rows.subspan(width)) {
    // A mark of 2 gives the entity twice, to overfill the list.
    for (float count = rows[0]; count > 0; --count) values.insert(values.end(), rows.data() + 1, rows.data() + width);
  }
  return values;
}

class Reader final : public Agent {
 public:
  Reader(const Json& step, const PolicyLayout& layout, std::shared_ptr<const std::string> rows, std::size_t index)
      : step_(step), rows_(std::move(rows)), row_(index) {
    description = {.name = at(step, "add").items[index].text,
                   .policy = layout.name,
                   .arena = at(step, "arena").text,
                   .observations = layout.observations,
                   .actions = layout.actions,
                   .hasMask = layout.hasMask,
                   .maxSteps = number<std::uint32_t>(at(step, "max_steps"))};
    for (const Json& name : at(step, "properties").items) description.properties.push_back({name.text});
  }

  Result<AgentDescription> describe() override { return description; }

  void reset(std::int32_t seed) override {
    report("reset", description.name, Json::integer(seed));
    leaveIn("reset");
  }

  Status observe(ObservationWriter& out) override {
    if (failsIn("observe")) return Failure{"it is blind."};
    const auto size = number<std::size_t>(at(step_, "row_size"));
    next_ = reinterpret_cast<const std::uint8_t*>(rows_->data()) + row_ * size % rows_->size();
    for (const Field& field : description.observations) {
      std::vector<float> values(field.size());
      if (field.type == ElementType::UInt8) {
        out.write(std::span(next_, field.size()));
      } else {
        std::copy_n(next_, values.size() * sizeof(float), reinterpret_cast<std::uint8_t*>(values.data()));
        out.write(field.isEntityList ? presentEntities(field, values) : values);
      }
      next_ += field.size() * elementSize(field.type);
    }
    return Done{};
  }

  Status mask(std::span<std::uint8_t> allowed) override {
    std::copy_n(next_, allowed.size(), allowed.begin());
    return Done{};
  }

  void act(std::span<const float> action, bool isNew) override {
    report(isNew ? "act" : "hold", description.name, listOf(action));
    if (isNew) row_ += at(step_, "add").items.size();
    ticksOfAction_ = isNew ? 1 : ticksOfAction_ + 1;
    leaveIn("act");
  }

  RewardAndEnding computeReward() override {
    leaveIn("computeReward");
    return {.reward = failsIn("computeReward") ? kUnbounded : 1};
  }

  bool isActionRunning() override { return ticksOfAction_ < number<int>(at(step_, "action_ticks")); }

  Metrics metrics() override { return {{"height", failsIn("metrics") ? kUnbounded : 0}}; }

  void release() override {
    report("release", description.name);
    leaveIn("release");
  }

  AgentDescription description;

 private:
  bool failsIn(const char* hook) const { return ticksOfAction_ > 0 && at(step_, "fails_in").text == hook; }

  void leaveIn(const char* hook) const {
    if (at(step_, "leaves_in").text == hook) driver->remove(*this);
  }

  const Json& step_;
  std::shared_ptr<const std::string> rows_;
  std::size_t row_;
  int ticksOfAction_ = 0;
  const std::uint8_t* next_ = nullptr;
};

void add(const Json& step, std::map<std::string, std::shared_ptr<Reader>>& agents) {
  std::ifstream file(at(step, "rows").text, std::ios::binary);
  const auto rows =
      std::make_shared<const std::string>(std::istreambuf_iterator(file), std::istreambuf_iterator<char>());
  const PolicyLayout layout = readPolicyMetadata(at(step, "layout").text)->layouts[0];
  for (std::size_t index = 0; index < at(step, "add").items.size(); ++index) {
    const auto agent = std::make_shared<Reader>(step, layout, rows, index);
    agents[agent->description.name] = agent;
    driver->add(agent, {.file = at(step, "file").text,
                        .isSampled = at(step, "sampled").text == "true",
                        .isOffThread = at(step, "off_thread").text == "true",
                        .seed = number<std::uint64_t>(at(step, "seed")) + index,
                        .device = at(step, "device").text == "gpu"    ? Device::Gpu
                                  : at(step, "device").text == "auto" ? Device::Auto
                                                                      : Device::Cpu});
  }
}

}  // namespace

int main() {
  const Json script = *parseJson(std::string(std::istreambuf_iterator(std::cin), {}));
  const auto onError = [](const Agent& agent, const Failure& failure) {
    report("error", static_cast<const Reader&>(agent).description.name, Json::string(failure.message));
  };
  const auto onEpisode = [](const RosterEntry& agent, const EpisodeScore& score) {
    report("episode", agent.description.name, Json::number(score.totalReward));
  };
  bool hasReloaded = false;
  const auto onReload = [&](const std::string&, const Status& status) {
    report("reload", "", Json::string(status ? "" : status.failure().message));
    hasReloaded = true;
  };
  ModelStore models;
  models.setLibrary(at(script, "library").text);
  PolicyDriver game(models, {onError, onEpisode, onReload});
  const StepTiming timing{number<std::uint32_t>(at(script, "ticks")), number(at(script, "delta"))};
  driver = &game;
  std::map<std::string, std::shared_ptr<Reader>> agents;
  const auto playFrame = [&](double delta) {
    while (game.isBusy()) std::this_thread::sleep_for(Seconds(1e-4));
    game.beforeTick(timing);
    game.afterTick(delta);
    for (const std::string& line : models.takeDeviceReports()) report("device", "", Json::string(line));
    ++frame;
  };
  for (const Json& step : at(script, "steps").items) {
    if (findField(step, "add")) add(step, agents);
    if (findField(step, "remove")) game.remove(*agents[at(step, "remove").text]);
    if (findField(step, "replace")) {
      std::rename(at(step, "with").text.c_str(), at(step, "replace").text.c_str());
      for (hasReloaded = false; !hasReloaded; std::this_thread::sleep_for(Seconds(0.01))) playFrame(timing.delta);
    }
    for (const double delta : numbers<double>(at(step, "frames"))) playFrame(delta);
  }
  report("end", "");
  return 0;
}
