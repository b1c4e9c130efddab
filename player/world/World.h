#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "Core/Onnx/ModelStore.h"
#include "Core/Rl/StepLoop.h"
#include "SampleArena.h"

namespace tfue::player {

/// The arenas of one sample world.
struct World {
  static Result<World> make(const std::string& name, std::size_t arenaCount, bool canRender);

  /// Sets a property of every agent that has it.
  Status set(const std::string& property, double value) const;

  /// Gives the world the decision period that a policy was trained at, and the properties that its curriculum ended on.
  Status matchTraining(ModelStore& models, const std::string& file);

  void tick(double delta) const;

  StepTiming timing;
  std::vector<std::shared_ptr<samples::SampleArena>> arenas;
  AgentList agents;
};

}  // namespace tfue::player
