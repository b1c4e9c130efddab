#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "Core/Link/Handshake.h"
#include "Core/Platform/Mutex.h"

namespace tfue {

class Switchboard;

/// A frame that owns its parts.
struct Message {
  explicit Message(const Frame& frame)
      : kind(frame.kind),
        flags(frame.flags),
        id(frame.id),
        name(frame.name),
        text(frame.text),
        data(frame.data.begin(), frame.data.end()) {}

  FrameKind kind;
  std::uint8_t flags;
  std::uint64_t id;
  std::string name;
  std::string text;
  std::vector<std::byte> data;
};

/// Called on the game thread, from `Switchboard::runPosted`.
class ConnectionListener {
 public:
  virtual ~ConnectionListener() = default;
  virtual void onMessage(Message& message) = 0;

  /// Comes after the last message, when the other end has gone.
  virtual void onClosed(const std::string& reason) = 0;
};

/// Frames to and from one socket. `Switchboard::adopt` makes one, and moves its bytes.
class Connection {
 public:
  Connection(Switchboard& switchboard, Greeted greeted, std::weak_ptr<ConnectionListener> listener);

  /// Game thread. Never waits: what the socket does not take now is queued.
  void send(std::vector<std::byte> frame);
  std::size_t queuedBytes() const { return queuedBytes_; }

  /// Drops what is queued or unread.
  void disconnect();

 private:
  friend class Switchboard;

  void writeQueued();
  void readAvailable();
  void postFrames();
  void close(const std::string& reason);

  Switchboard& switchboard_;
  const Socket socket_;
  FrameReader reader_;
  const std::weak_ptr<ConnectionListener> listener_;
  std::atomic<bool> isClosed_ = false;

  Mutex queueMutex_;
  std::deque<std::vector<std::byte>> queue_;
  std::size_t sentOfFirst_ = 0;
  std::atomic<std::size_t> queuedBytes_ = 0;
};

}  // namespace tfue
