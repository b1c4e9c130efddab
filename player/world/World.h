#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "Core/Rl/StepLoop.h"
#include "SampleArena.h"

namespace tfue::player {

/// The arenas of one sample world.
struct World {
  static Result<World> make(const std::string& name, std::size_t arenaCount, bool canRender);

  void tick(double delta) const;

  StepTiming timing;
  std::vector<std::shared_ptr<samples::SampleArena>> arenas;
  AgentList agents;
};

}  // namespace tfue::player
