#pragma once

#include <span>
#include <string>

namespace tfue::player {

/// `tfue-player world NAME [FLAG ...]`: runs a sample world as a game would, with a packaged game's flags.
/// Returns the exit status.
int runWorld(std::span<const std::string> arguments);

}  // namespace tfue::player
