#include "world/WatchMode.h"

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <thread>

#include "Core/Policy/PolicyDriver.h"
#include "ExitStatus.h"
#include "world/World.h"

namespace tfue::player {
namespace {

void printScore(const RosterEntry& agent, const EpisodeScore& score) {
  std::printf("%s: return %g, length %u", agent.description.name.c_str(), score.totalReward, score.steps);
  for (const auto& [name, value] : score.metrics) std::printf(", %s %g", name.c_str(), value);
  std::puts("");
  std::fflush(stdout);
}

void printReload(const std::string& path, const Status& status) {
  const std::string line =
      status ? "Now playing the new " + path : "Keeping the old policy. " + status.failure().message;
  std::puts(line.c_str());
  std::fflush(stdout);
}

Failure playUntilFailure(std::span<const std::string> arguments) {
  Result<World> world = World::make(arguments[0], std::strtoull(arguments[4].c_str(), nullptr, 10), true);
  if (!world) return world.failure();
  ModelStore models;
  models.setLibrary(arguments[2]);
  if (const Status matched = world->matchTraining(models, arguments[1]); !matched) return matched.failure();

  std::optional<Failure> failure;
  PolicyDriver driver(models, {[&](const Agent&, const Failure& why) { failure = why; }, printScore, printReload});
  std::uint64_t seed = 0;
  for (const std::shared_ptr<Agent>& agent : world->agents) {
    driver.add(agent, {.file = arguments[1], .isSampled = arguments[3] == "sampled", .seed = seed++});
  }
  while (!failure) {
    const Clock::time_point nextFrame = deadlineAfter(Seconds(world->timing.delta));
    driver.beforeTick(world->timing);
    world->tick(world->timing.delta);
    driver.afterTick(world->timing.delta);
    std::this_thread::sleep_until(nextFrame);
  }
  return *failure;
}

}  // namespace

int runWatch(std::span<const std::string> arguments) {
  const Failure failure = arguments.size() < 5 ? Failure{"See `tfue world --help`."} : playUntilFailure(arguments);
  return exitStatusOf(failure, "tfue: ");
}

}  // namespace tfue::player
