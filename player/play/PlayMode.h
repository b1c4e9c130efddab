#pragma once

#include <span>
#include <string>

namespace tfue::player {

/// Runs scripts as the Unreal component does, at a fixed frame rate, until standard input ends.
/// The arguments are KEY=VALUE settings. tfue/player/driver.py is the other side.
int runPlay(std::span<const std::string> arguments);

}  // namespace tfue::player
