#include "world/World.h"

#include <algorithm>

#include "SampleWorlds.h"

namespace tfue::player {
namespace {

constexpr std::size_t kMaxArenas = 100'000;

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

void World::tick(double delta) const {
  for (const std::shared_ptr<samples::SampleArena>& arena : arenas) arena->tick(delta);
}

}  // namespace tfue::player
