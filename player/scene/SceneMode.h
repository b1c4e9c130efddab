#pragma once

namespace tfue::player {

/// Serves a scene on standard input and output, for a script that runs in the driver's own process. Time passes only
/// when the driver says so. tfue/runtime/standalone_scene.py is the other side.
int runScene();

}  // namespace tfue::player
