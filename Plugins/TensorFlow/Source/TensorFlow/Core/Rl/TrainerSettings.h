#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "Core/Rl/StepLoop.h"
#include "Core/Values/Result.h"

namespace tfue {

struct TrainerSettings {
  bool isEnabled = false;  ///< The editor sets this. A game has it only from its command line.
  std::string host = "127.0.0.1";
  std::uint16_t port = 6025;  ///< 0 takes a free one.
  std::string launcher;       ///< The address of the trainer that launched this game: call it, and do not listen.
  std::string token;          ///< Empty: see `findToken`.
  StepTiming timing;
  std::optional<std::uint64_t> seed;  ///< For resets that give none. Nothing: another one for each trainer.
  bool isRecording = false;  ///< The game drives the agents that a trainer would, and records those that it drives.
  std::size_t arenas = 0;    ///< How many the trainer would like, for a game that can spawn them; or 0.
};

/// Applies -TfueTrain, -TfuePort=N, -TfueHost=ADDRESS, -TfueConnect=ADDRESS, -TfueSeed=N, -TfueArenas=N and
/// -TfueRecord, in any letter case. Any of the first four enables training. Other arguments are the game's, unless they
/// start with -Tfue.
Result<TrainerSettings> withCommandLine(TrainerSettings settings, std::span<const std::string> arguments);

}  // namespace tfue
