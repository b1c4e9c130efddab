#include "Core/Link/Handshake.h"

namespace tfue {

Result<Greeted> greet(const std::string& address, const Frame& hello, const std::function<bool()>& shouldGiveUp) {
  constexpr Seconds kConnectTimeout{3};
  constexpr Seconds kWelcomeTimeout{60};  // Python cannot answer while a native import holds the GIL.

  Result<Socket> socket = Socket::connect(address, kConnectTimeout);
  if (!socket) return socket.failure();
  if (const Status sent = socket->sendAll(encodeFrame(hello), kConnectTimeout); !sent) return sent.failure();

  FrameReader reader;
  const Clock::time_point deadline = deadlineAfter(kWelcomeTimeout);
  while (Clock::now() < deadline && !shouldGiveUp()) {
    const Result<std::optional<Frame>> reply = reader.receive(*socket, Seconds(0.05));
    if (!reply) return reply.failure();
    if (!*reply) continue;
    if ((*reply)->kind != FrameKind::Welcome) return Failure{std::string((*reply)->text)};
    return Greeted{std::move(*socket), std::move(reader)};
  }
  return Failure{"no answer within " + describe(kWelcomeTimeout)};
}

}  // namespace tfue
