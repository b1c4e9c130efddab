#pragma once

#include <span>
#include <string>

namespace tfue::player {

/// `tfue-player record WORLD FOLDER EPISODES SEED [MODEL LIBRARY]`: records a sample world as a game would, until each
/// agent has played that many episodes. The agents follow the model, or else their own script. Returns the exit status.
int runRecord(std::span<const std::string> arguments);

}  // namespace tfue::player
