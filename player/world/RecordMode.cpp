#include "world/RecordMode.h"

#include <cstdlib>
#include <optional>

#include "Core/Policy/PolicyDriver.h"
#include "ExitStatus.h"
#include "world/World.h"

namespace tfue::player {
namespace {

Status recordEpisodes(std::span<const std::string> arguments) {
  Result<World> world = World::make(arguments[0], 1, true);
  if (!world) return world.failure();
  const std::uint64_t episodes = std::strtoull(arguments[2].c_str(), nullptr, 10);
  PolicyOptions options{.seed = std::strtoull(arguments[3].c_str(), nullptr, 10), .recordTo = arguments[1]};
  ModelStore models;
  if (arguments.size() > 5) {
    options.file = arguments[4];
    models.setLibrary(arguments[5]);
    if (const Status matched = world->matchTraining(models, options.file); !matched) return matched;
  }

  std::uint64_t left = episodes * world->agents.size();
  std::optional<Failure> failure;
  const auto onError = [&](const Agent&, const Failure& why) { failure = why; };
  const auto onEpisode = [&](const RosterEntry&, const EpisodeScore&) {
    if (left > 0) --left;
  };
  PolicyDriver driver(models, {onError, onEpisode});
  for (const std::shared_ptr<Agent>& agent : world->agents) driver.add(agent, options);
  while (left > 0 && !failure) {
    driver.beforeTick(world->timing);
    world->tick(world->timing.delta);
    driver.afterTick(world->timing.delta);
  }
  if (!failure) return Done{};
  return Failure{failure->message + (options.file.empty() ? " Give --policy a file to record." : "")};
}

}  // namespace

int runRecord(std::span<const std::string> arguments) {
  const Status played = arguments.size() < 4 ? Failure{"See `tfue record --help`."} : recordEpisodes(arguments);
  return exitStatusOf(played);
}

}  // namespace tfue::player
