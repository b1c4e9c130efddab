#include "world/WorldMode.h"

#include <algorithm>
#include <cstdio>

#include "Core/Rl/TrainerLink.h"
#include "world/World.h"

namespace tfue::player {
namespace {

void say(const std::string& line) {
  std::printf("%s\n", line.c_str());
  std::fflush(stdout);
}

int fail(const Failure& failure, int status) {
  std::fprintf(stderr, "tfue: %s\n", failure.message.c_str());
  return status;
}

}  // namespace

int runWorld(std::span<const std::string> arguments) {
  Result<TrainerSettings> settings = withCommandLine({}, arguments);
  if (!settings) return fail(settings.failure(), 2);
  const Result<World> world =
      World::make(arguments.empty() ? "" : arguments[0], std::max<std::size_t>(settings->arenas, 1),
                  std::ranges::count(arguments, "-nullrhi") == 0);
  if (!world) return fail(world.failure(), 2);
  settings->timing = world->timing;

  const auto link = TrainerLink::open(*settings, {.findAgents = [&] { return world->agents; }, .log = say});
  if (!link) return fail(link.failure(), 1);
  if (settings->launcher.empty()) {
    say("Waiting for a trainer on " + settings->host + ":" + std::to_string((*link)->port()));
  }
  (*link)->run([&](double delta) { world->tick(delta); });
  return 0;
}

}  // namespace tfue::player
