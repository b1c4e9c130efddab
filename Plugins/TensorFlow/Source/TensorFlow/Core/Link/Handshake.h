#pragma once

#include <functional>
#include <string>

#include "Core/Link/Frame.h"

namespace tfue {

/// A connection that the other end has welcomed. The reader may already hold what followed the welcome.
struct Greeted {
  Socket socket;
  FrameReader reader;
};

/// Connects, sends `hello` and waits for the welcome. Blocks, so never on the game thread.
/// Fails with the other end's reason if it refuses, and soon after `shouldGiveUp` turns true.
Result<Greeted> greet(const std::string& address, const Frame& hello, const std::function<bool()>& shouldGiveUp);

}  // namespace tfue
