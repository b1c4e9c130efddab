#pragma once

#include <span>
#include <string>

namespace tfue::player {

/// `tfue-player watch WORLD MODEL LIBRARY likeliest|sampled ARENAS`: plays a sample world in real time until it is
/// ended, and prints each episode's score and each change of the model's file. Returns the exit status of a failure.
int runWatch(std::span<const std::string> arguments);

}  // namespace tfue::player
