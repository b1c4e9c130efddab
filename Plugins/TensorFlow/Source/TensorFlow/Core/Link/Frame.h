#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "Core/Platform/Socket.h"
#include "Core/Values/Result.h"

// A frame is a 24-byte header, a name, a text and data. docs/internals/protocol.md has the layout and each kind's
// fields; tfue/protocol/frames.py is the other side.

namespace tfue {

inline constexpr std::uint8_t kProtocolVersion = 2;
inline constexpr std::size_t kFrameHeaderSize = 24;
inline constexpr std::size_t kMaxFrameSize = std::size_t{512} << 20;
inline constexpr std::size_t kMaxNameSize = 65535;

enum class FrameKind : std::uint8_t {
  // The first exchange on every connection.
  Hello = 1,
  Welcome = 2,
  Refusal = 3,
  Challenge = 4,
  Proof = 5,

  // Calls, from the host to a script.
  Open = 10,
  JsonInput = 11,
  TextureInput = 12,
  TensorInput = 13,
  FloatArrayInput = 14,
  AudioInput = 15,
  Function = 16,
  Train = 17,
  Save = 18,
  Load = 19,
  Batch = 20,
  Utterance = 25,
  Tick = 26,
  SceneEvent = 27,

  // Other messages from the host.
  Describe = 29,  ///< Only `tfue serve` sends it.

  Stop = 30,
  End = 31,
  Cancel = 32,
  Inspect = 33,
  Wake = 34,
  SceneReply = 35,
  Share = 36,

  // From Python.
  Answer = 40,
  Error = 41,
  Skipped = 42,
  Event = 43,
  Progress = 44,
  Log = 45,
  SceneRequest = 47,
  WakeRequest = 48,
  Partial = 49,
  Cancelled = 50,
  Finished = 51,
  Saving = 52,
  Batched = 53,
  BatchAnswer = 54,
  Paused = 59,

  // Between the player and the program that drives it.
  Player = 60,

  // Between a trainer and a game: docs/internals/rl-protocol.md.
  Layout = 64,
  Reset = 65,
  Step = 66,
  State = 67,
  Endings = 68,
  Property = 69,
  Render = 70,
};

/// A frame whose parts belong to someone else.
struct Frame {
  FrameKind kind = FrameKind::Hello;
  std::uint8_t flags = 0;
  std::uint64_t id = 0;
  std::string_view name;
  std::string_view text;
  std::span<const std::byte> data;
};

/// Fails, naming the limit, if a frame with these parts could not be sent.
Status validateFrameSize(std::size_t nameSize, std::size_t textAndDataSize);

/// Appends a frame of a valid size. The last `laterDataSize` bytes of its data are for the caller to append.
void appendFrame(std::vector<std::byte>& out, const Frame& frame, std::size_t laterDataSize = 0);

/// Makes all that follows the text of the frame at `start` its data.
void finishFrame(std::vector<std::byte>& out, std::size_t start);

std::vector<std::byte> encodeFrame(const Frame& frame);
void addToFrameId(std::span<std::byte> encoded, std::uint64_t amount);

/// Cuts a stream of bytes into frames. After a failure the stream is beyond repair.
class FrameReader {
 public:
  /// A frame over `limit` bytes fails as soon as its header is in.
  explicit FrameReader(std::size_t limit = kMaxFrameSize) : limit_(limit) {}
  void setLimit(std::size_t limit) { limit_ = limit; }

  /// Room for more bytes; `commit` says how many were written. Invalidates earlier frames.
  std::span<std::byte> space();
  void commit(std::size_t count) { end_ += count; }

  /// Reads what the socket has, without waiting. Returns the count.
  Result<std::size_t> fill(const Socket& socket);

  /// The next whole frame, if one is in. Its parts point into this reader.
  Result<std::optional<Frame>> next();

  /// The next frame from the socket, or nothing once the timeout has passed.
  Result<std::optional<Frame>> receive(const Socket& socket, Seconds timeout);

 private:
  std::vector<std::byte> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t awaitedSize_ = 0;
  std::size_t limit_;
};

}  // namespace tfue
