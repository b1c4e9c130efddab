#pragma once

#include <functional>
#include <string>

#include "Core/Link/Frame.h"

// Each end proves that it knows the token, and neither sends it. tfue/protocol/handshake.py is the other side.

namespace tfue {

/// A connection that the other end has welcomed. The reader may already hold what followed the welcome.
struct Greeted {
  Socket socket;
  FrameReader reader;
};

/// Connects, sends Hello with the name and data of `hello`, and exchanges proofs. Blocks, so never on the game thread.
/// Fails with the other end's reason if it refuses, and soon after `shouldGiveUp` turns true.
Result<Greeted> greet(const std::string& address, const std::string& token, Frame hello,
                      const std::function<bool()>& shouldGiveUp);

/// The end that receives Hello.
class Challenge {
 public:
  Challenge(const std::string& token, const Frame& hello);

  /// The reply to Hello.
  Frame frame() const { return {.kind = FrameKind::Challenge, .text = nonce_}; }
  bool isMetBy(const Frame& proof) const;

  /// Holds this end's own proof, so send it only once the challenge is met.
  Frame welcome() const { return {.kind = FrameKind::Welcome, .text = ownProof_}; }

 private:
  std::string nonce_;
  std::string expectedProof_;
  std::string ownProof_;
};

}  // namespace tfue
