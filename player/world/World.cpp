#include "world/World.h"

#include <algorithm>

#include "Core/Json/JsonFields.h"
#include "Core/Policy/PolicyMetadata.h"
#include "SampleWorlds.h"

namespace tfue::player {
namespace {

constexpr std::size_t kMaxArenas = 100'000;
constexpr Seconds kLoadTime{600};

}  // namespace

Result<World> World::make(const std::string& name, std::size_t arenaCount, bool canRender) {
  const auto sample = std::ranges::find(samples::kSampleWorlds, name, &samples::SampleWorld::name);
  if (sample == std::end(samples::kSampleWorlds)) {
    std::string names;
    for (const samples::SampleWorld& each : samples::kSampleWorlds) names += " " + std::string(each.name);
    return Failure{"No sample world is named '" + name + "'. There are:" + names + "."};
  }
  if (arenaCount > kMaxArenas) return Failure{"A sample world has at most " + std::to_string(kMaxArenas) + " arenas."};
  World world{.timing = {sample->ticksPerStep, sample->delta}};
  for (std::size_t index = 0; index < arenaCount; ++index) {
    const std::shared_ptr<samples::SampleArena>& arena = world.arenas.emplace_back(sample->makeArena());
    for (samples::SampleAgent* agent : arena->agents()) {
      agent->arenaName = std::to_string(index);
      agent->canRender = canRender;
      world.agents.emplace_back(arena, agent);
    }
  }
  return world;
}

Status World::set(const std::string& property, double value) const {
  for (const std::shared_ptr<Agent>& agent : agents) {
    const std::vector<ExposedProperty> exposed = agent->describe()->properties;
    for (std::size_t index = 0; index < exposed.size(); ++index) {
      if (exposed[index].name != property) continue;
      const Status written = agent->writeProperty(index, std::vector(exposed[index].size, value));
      if (!written) return written;
    }
  }
  return Done{};
}

Status World::matchTraining(ModelStore& models, const std::string& file) {
  const Future<LoadedModel> loading = models.load(file);
  const LoadedModel* loaded = loading->get(kLoadTime);
  if (loaded == nullptr || !*loaded) return Done{};  // Its agents report that.
  const OnnxModel& model = ***loaded;
  const Result<PolicyMetadata> layout = readPolicyMetadata(model.metadata("tfue.layout").value_or(""));
  if (layout && layout->timing.ticks > 0 && layout->timing.delta > 0) timing = layout->timing;
  const Result<Json> training = parseJson(model.metadata("tfue.training").value_or(""));
  const Json* properties = training ? findField(*training, "properties") : nullptr;
  for (std::size_t index = 0; properties != nullptr && index < properties->keys.size(); ++index) {
    const Json& value = properties->items[index];
    const Status written = set(properties->keys[index], value.toNumber().value_or(value.toBool().value_or(false)));
    if (!written) return Failure{model.path() + " does not fit this world: " + written.failure().message};
  }
  return Done{};
}

void World::tick(double delta) const {
  for (const std::shared_ptr<samples::SampleArena>& arena : arenas) arena->tick(delta);
}

}  // namespace tfue::player
