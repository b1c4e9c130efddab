#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "Core/Platform/System.h"
#include "Core/Values/Result.h"

namespace tfue {

/// A stream socket that never blocks unless a function takes a timeout, and that children do not inherit.
/// One thread may send while another receives.
class Socket {
 public:
  Socket() = default;
  Socket(Socket&& other) noexcept { *this = std::move(other); }
  Socket& operator=(Socket&& other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(dontWaitFlag_, other.dontWaitFlag_);
    return *this;
  }
  ~Socket();

  /// `address` is HOST:PORT, [IPV6]:PORT or, on Linux, @NAME for an abstract Unix socket.
  static Result<Socket> connect(const std::string& address, Seconds timeout);

  /// Port 0 takes a free one. A port that was just closed can be taken again at once.
  static Result<Socket> listen(const std::string& host, std::uint16_t port);

  /// Two connected ends, so that one thread can wake another from `waitForSockets`.
  static Result<std::pair<Socket, Socket>> makePair();

  /// The next waiting client of a listening socket, if there is one.
  std::optional<Socket> accept() const;

  /// The bytes moved, which is 0 if the socket is not ready. Both fail once the other end has gone.
  Result<std::size_t> send(std::span<const std::byte> bytes) const;
  Result<std::size_t> receive(std::span<std::byte> buffer) const;

  /// As `receive`, but waits for bytes for up to kSoon. On Linux that takes no second system call.
  Result<std::size_t> receiveSoon(std::span<std::byte> buffer);
  static constexpr std::chrono::milliseconds kSoon{10};

  Status sendAll(std::span<const std::byte> bytes, Seconds timeout) const;
  bool waitUntilReadable(Seconds timeout) const;

  /// Has the system probe the other end, and fail the socket after this much silence. The probes are answered even
  /// while that program is stopped in a debugger.
  void failAfterSilence(Seconds silence) const;

  /// Ends both directions, and wakes any thread that waits on this socket.
  void disconnect() const;

  bool isOpen() const { return handle_ != kClosed; }
  std::uint16_t localPort() const;
  std::intptr_t handle() const { return handle_; }

 private:
  static constexpr std::intptr_t kClosed = -1;

  explicit Socket(std::intptr_t handle);
  Result<std::size_t> receiveWith(int flags, std::span<std::byte> buffer) const;
  Status connectTo(const void* address, std::size_t size, Seconds timeout) const;

  std::intptr_t handle_ = kClosed;
  int dontWaitFlag_ = 0;  // Set once `receiveSoon` has made the socket itself blocking.
};

struct SocketWatch {
  const Socket* socket = nullptr;
  bool wantsRead = true;
  bool wantsWrite = false;
  bool isReadable = false;  ///< Also set when the other end has gone.
  bool isWritable = false;
};

/// Waits until a socket is ready and fills in the `is` fields. False if none is. Rounds up to milliseconds.
bool waitForSockets(std::span<SocketWatch> watches, Seconds timeout);

}  // namespace tfue
