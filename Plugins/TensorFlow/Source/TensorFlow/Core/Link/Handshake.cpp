#include "Core/Link/Handshake.h"

#include "Core/Link/Hmac.h"
#include "Core/Link/Token.h"

namespace tfue {
namespace {

constexpr std::size_t kNonceBytes = 16;
constexpr std::size_t kLargestHandshakeFrame = 64 << 10;  // A refusal may quote the last output of a Python that died.
constexpr Seconds kConnectTimeout{3};
constexpr Seconds kReplyTimeout{60};  // Python cannot answer while a native import holds the GIL.

std::string proofBy(std::string role, const std::string& token, std::string_view hello, std::string_view challenge) {
  return hmacSha256(token, role.append(" ").append(hello).append(" ").append(challenge));
}

/// Sends a frame, and gives the text of the reply, which must be of the kind expected.
Result<std::string> askPeer(Greeted& peer, const Frame& request, FrameKind expected,
                            const std::function<bool()>& shouldGiveUp) {
  if (const Status sent = peer.socket.sendAll(encodeFrame(request), kConnectTimeout); !sent) return sent.failure();
  const Clock::time_point deadline = deadlineAfter(kReplyTimeout);
  while (Clock::now() < deadline && !shouldGiveUp()) {
    const Result<std::optional<Frame>> reply = peer.reader.receive(peer.socket, Seconds(0.05));
    if (!reply) return reply.failure();
    if (!*reply) continue;
    if ((*reply)->kind == expected) return std::string((*reply)->text);
    if ((*reply)->kind == FrameKind::Refusal) return Failure{std::string((*reply)->text)};
    return Failure{"The other end does not follow tfue's handshake."};
  }
  return Failure{"no answer within " + describe(kReplyTimeout)};
}

}  // namespace

Result<Greeted> greet(const std::string& address, const std::string& token, Frame hello,
                      const std::function<bool()>& shouldGiveUp) {
  Result<Socket> socket = Socket::connect(address, kConnectTimeout);
  if (!socket) return socket.failure();
  Greeted peer{std::move(*socket), FrameReader(kLargestHandshakeFrame)};

  const std::string nonce = randomHex(kNonceBytes);
  hello.text = nonce;
  const Result<std::string> challenge = askPeer(peer, hello, FrameKind::Challenge, shouldGiveUp);
  if (!challenge) return challenge.failure();
  const std::string proof = proofBy("client", token, nonce, *challenge);
  const Result<std::string> welcome =
      askPeer(peer, {.kind = FrameKind::Proof, .text = proof}, FrameKind::Welcome, shouldGiveUp);
  if (!welcome) return welcome.failure();
  if (!tokensMatch(proofBy("server", token, nonce, *challenge), *welcome)) {
    return Failure{"The other end does not know the token, so it is not the program that was meant."};
  }
  peer.reader.setLimit(kMaxFrameSize);
  return peer;
}

Challenge::Challenge(const std::string& token, const Frame& hello)
    : nonce_(randomHex(kNonceBytes)),
      expectedProof_(proofBy("client", token, hello.text, nonce_)),
      ownProof_(proofBy("server", token, hello.text, nonce_)) {}

bool Challenge::isMetBy(const Frame& proof) const {
  return proof.kind == FrameKind::Proof && tokensMatch(expectedProof_, proof.text);
}

}  // namespace tfue
