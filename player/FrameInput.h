#pragma once

#include <optional>

#include "Core/Link/Frame.h"

namespace tfue::player {

/// Waits for the next frame from a file descriptor. Nothing once its input has ended.
Result<std::optional<Frame>> readFrame(int file, FrameReader& reader);

}  // namespace tfue::player
