#pragma once

#include <span>
#include <string>

namespace tfue::player {

/// `tfue-player policy WORLD MODEL LIBRARY likeliest|sampled [FILM]`: plays a sample world as a shipped game would.
/// The world takes the decision period and the final properties of the model's training.
///
/// Reads seeds from standard input, and plays an episode for each in an arena of its own. Prints a line of JSON for
/// each agent's episode. FILM gets the first arena's frames as RGB bytes, and a last line gives their shape and rate.
/// Returns the exit status.
int runPolicy(std::span<const std::string> arguments);

}  // namespace tfue::player
