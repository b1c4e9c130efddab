#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "CartPole.h"
#include "Chimes.h"
#include "Collector.h"
#include "Hallway.h"
#include "Pendulum.h"
#include "Soccer.h"
#include "Tag.h"
#include "TicTacToe.h"
#include "Vault.h"

namespace tfue::samples {

struct SampleWorld {
  std::string_view name;
  std::uint32_t ticksPerStep;
  double delta;
  std::shared_ptr<SampleArena> (*makeArena)();
};

template <typename Rules>
std::shared_ptr<SampleArena> makeArena() {
  return std::make_shared<Rules>();
}

inline constexpr SampleWorld kSampleWorlds[] = {
    {"cartpole", 1, 0.02, makeArena<CartPole>},       {"pendulum", 1, 0.05, makeArena<Pendulum>},
    {"collector", 4, 1.0 / 60, makeArena<Collector>}, {"tag", 4, 1.0 / 60, makeArena<Tag>},
    {"hallway", 1, 0.2, makeArena<Hallway>},          {"soccer", 4, 1.0 / 60, makeArena<Soccer>},
    {"vault", 4, 1.0 / 60, makeArena<Vault>},         {"chimes", 4, 1.0 / 60, makeArena<Chimes>},
    {"tictactoe", 1, 0.5, makeArena<TicTacToe>},
};

}  // namespace tfue::samples
