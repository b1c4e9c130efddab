#include "Core/Platform/Socket.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <memory>
#include <vector>

#include "Core/Platform/Win32.h"

#if !defined(_WIN32)
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#endif

namespace tfue {
namespace {

#if defined(_WIN32)

using NativeSocket = SOCKET;
using IoSize = int;
constexpr int kSendFlags = 0;
constexpr int kBothDirections = SD_BOTH;
constexpr int kPortSharing = SO_EXCLUSIVEADDRUSE;  // Here SO_REUSEADDR would let another program take the port.
// TCP_KEEPIDLE, TCP_KEEPINTVL, TCP_KEEPCNT and TCP_MAXRT, which MinGW's headers lack.
constexpr int kKeepIdle = 3, kKeepInterval = 17, kKeepCount = 16, kResendLimit = 5;
constexpr int kResendUnitsASecond = 1;

void startSockets() {
  static WSADATA details;
  [[maybe_unused]] static const int started = WSAStartup(MAKEWORD(2, 2), &details);
}

int lastSocketError() {
  return WSAGetLastError();
}

bool meansTryAgain(int code) {
  return code == WSAEWOULDBLOCK;
}

std::intptr_t openSocket(int family) {
  return static_cast<std::intptr_t>(
      WSASocketW(family, SOCK_STREAM, 0, nullptr, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT));
}

void makeNonBlocking(NativeSocket socket) {
  u_long on = 1;
  ioctlsocket(socket, static_cast<long>(FIONBIO), &on);
}

int pollSockets(std::vector<pollfd>& entries, int milliseconds) {
  return WSAPoll(entries.data(), static_cast<ULONG>(entries.size()), milliseconds);
}

#else

using NativeSocket = int;
using IoSize = std::size_t;
constexpr int kSendFlags = MSG_NOSIGNAL;
constexpr int kBothDirections = SHUT_RDWR;
constexpr int kPortSharing = SO_REUSEADDR;
constexpr int kKeepInterval = TCP_KEEPINTVL, kKeepCount = TCP_KEEPCNT;
#if defined(__APPLE__)
constexpr int kKeepIdle = TCP_KEEPALIVE, kResendLimit = TCP_RXT_CONNDROPTIME;
constexpr int kResendUnitsASecond = 1;
#else
constexpr int kKeepIdle = TCP_KEEPIDLE, kResendLimit = TCP_USER_TIMEOUT;
constexpr int kResendUnitsASecond = 1000;
#endif

void startSockets() {}

int lastSocketError() {
  return errno;
}

bool meansTryAgain(int code) {
  return code == EAGAIN || code == EINTR || code == EINPROGRESS;
}

std::intptr_t openSocket(int family) {
  return ::socket(family, SOCK_STREAM, 0);
}

void makeNonBlocking(NativeSocket socket) {
  fcntl(socket, F_SETFL, O_NONBLOCK);
  fcntl(socket, F_SETFD, FD_CLOEXEC);
}

void closesocket(NativeSocket socket) {
  ::close(socket);
}

int pollSockets(std::vector<pollfd>& entries, int milliseconds) {
  return ::poll(entries.data(), static_cast<nfds_t>(entries.size()), milliseconds);
}

#endif

NativeSocket native(std::intptr_t handle) {
  return static_cast<NativeSocket>(handle);
}

void setOption(std::intptr_t handle, int level, int option, int value) {
  setsockopt(native(handle), level, option, reinterpret_cast<const char*>(&value), sizeof value);
}

IoSize ioSize(std::size_t size) {
  return static_cast<IoSize>(std::min<std::size_t>(size, 1 << 30));
}

Result<std::size_t> bytesMoved(std::ptrdiff_t count) {
  if (count >= 0) return static_cast<std::size_t>(count);
  const int code = lastSocketError();
  if (meansTryAgain(code)) return std::size_t{0};
  return Failure{systemMessage(code)};
}

struct AddressListDeleter {
  void operator()(addrinfo* list) const { freeaddrinfo(list); }
};
using AddressList = std::unique_ptr<addrinfo, AddressListDeleter>;

Result<AddressList> resolve(const std::string& host, const std::string& port) {
  // glibc would take a larger number modulo 65536, and reach another program.
  std::uint16_t number = 0;
  const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), number);
  if (error != std::errc() || *end != 0) return Failure{"a port is a number from 0 to 65535"};
  startSockets();
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  hints.ai_flags = AI_NUMERICSERV;
  addrinfo* list = nullptr;
  if (getaddrinfo(host.c_str(), port.c_str(), &hints, &list) != 0) return Failure{"no such host"};
  return AddressList(list);
}

}  // namespace

Socket::Socket(std::intptr_t handle) : handle_(handle) {
  if (!isOpen()) return;
  makeNonBlocking(native(handle_));
  setOption(handle_, IPPROTO_TCP, TCP_NODELAY, 1);
}

Socket::~Socket() {
  if (isOpen()) closesocket(native(handle_));
}

Result<Socket> Socket::connect(const std::string& address, Seconds timeout) {
#if defined(__linux__)
  if (sockaddr_un local{}; address.starts_with('@') && address.size() < sizeof local.sun_path) {
    local.sun_family = AF_UNIX;
    address.copy(local.sun_path + 1, address.size() - 1, 1);
    Socket socket(openSocket(AF_UNIX));
    const Status connected = socket.connectTo(&local, offsetof(sockaddr_un, sun_path) + address.size(), timeout);
    if (!connected) return connected.failure();
    return socket;
  }
#endif
  const std::size_t colon = address.rfind(':');
  if (colon == std::string::npos) return Failure{"an address is HOST:PORT"};
  std::string host = address.substr(0, colon);
  std::erase_if(host, [](char letter) { return letter == '[' || letter == ']'; });
  const Result<AddressList> candidates = resolve(host, address.substr(colon + 1));
  if (!candidates) return candidates.failure();

  Failure failure;
  for (const addrinfo* candidate = candidates->get(); candidate != nullptr; candidate = candidate->ai_next) {
    Socket socket(openSocket(candidate->ai_family));
    const Status connected = socket.connectTo(candidate->ai_addr, candidate->ai_addrlen, timeout);
    if (connected) return socket;
    failure = connected.failure();
  }
  return failure;
}

Status Socket::connectTo(const void* address, std::size_t size, Seconds timeout) const {
  if (!isOpen()) return Failure{systemMessage(lastSocketError())};
  if (::connect(native(handle_), static_cast<const sockaddr*>(address), static_cast<socklen_t>(size)) == 0) {
    return Done{};
  }
  int code = lastSocketError();
  if (!meansTryAgain(code)) return Failure{systemMessage(code)};
  SocketWatch watch{.socket = this, .wantsRead = false, .wantsWrite = true};
  if (!waitForSockets({&watch, 1}, timeout)) return Failure{"no answer within " + describe(timeout)};
  socklen_t codeSize = sizeof code;
  getsockopt(native(handle_), SOL_SOCKET, SO_ERROR, reinterpret_cast<char*>(&code), &codeSize);
  if (code != 0) return Failure{systemMessage(code)};
  return Done{};
}

Result<Socket> Socket::listen(const std::string& host, std::uint16_t port) {
  const Result<AddressList> resolved = resolve(host, std::to_string(port));
  if (!resolved) return resolved.failure();
  const addrinfo& address = **resolved;
  Socket socket(openSocket(address.ai_family));
  setOption(socket.handle_, SOL_SOCKET, kPortSharing, 1);
  if (::bind(native(socket.handle_), address.ai_addr, static_cast<socklen_t>(address.ai_addrlen)) != 0 ||
      ::listen(native(socket.handle_), SOMAXCONN) != 0) {
    return Failure{systemMessage(lastSocketError())};
  }
  return socket;
}

Result<std::pair<Socket, Socket>> Socket::makePair() {
#if defined(_WIN32)
  const Result<Socket> listener = listen("127.0.0.1", 0);
  if (!listener) return listener.failure();
  Result<Socket> first = connect("127.0.0.1:" + std::to_string(listener->localPort()), Seconds(10));
  if (!first) return first.failure();
  listener->waitUntilReadable(Seconds(10));
  std::optional<Socket> second = listener->accept();
  if (!second) return Failure{systemMessage(lastSocketError())};
  return std::pair(std::move(*first), std::move(*second));
#else
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) return Failure{lastSystemMessage()};
  return std::pair(Socket(ends[0]), Socket(ends[1]));
#endif
}

std::optional<Socket> Socket::accept() const {
  Socket client(static_cast<std::intptr_t>(::accept(native(handle_), nullptr, nullptr)));
  if (!client.isOpen()) return std::nullopt;
  return client;
}

Result<std::size_t> Socket::send(std::span<const std::byte> bytes) const {
  return bytesMoved(::send(native(handle_), reinterpret_cast<const char*>(bytes.data()), ioSize(bytes.size()),
                           kSendFlags | dontWaitFlag_));
}

Result<std::size_t> Socket::receive(std::span<std::byte> buffer) const {
  return receiveWith(dontWaitFlag_, buffer);
}

Result<std::size_t> Socket::receiveSoon(std::span<std::byte> buffer) {
#if defined(__linux__)
  if (std::exchange(dontWaitFlag_, MSG_DONTWAIT) == 0) {
    const timeval timeout{0, std::chrono::microseconds(kSoon).count()};
    setsockopt(native(handle_), SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    fcntl(native(handle_), F_SETFL, 0);
  }
#else
  waitUntilReadable(kSoon);
#endif
  return receiveWith(0, buffer);
}

Result<std::size_t> Socket::receiveWith(int flags, std::span<std::byte> buffer) const {
  const auto count = ::recv(native(handle_), reinterpret_cast<char*>(buffer.data()), ioSize(buffer.size()), flags);
  if (count == 0) return Failure{"the other end closed the connection"};
  return bytesMoved(count);
}

Status Socket::sendAll(std::span<const std::byte> bytes, Seconds timeout) const {
  const Clock::time_point deadline = deadlineAfter(timeout);
  while (true) {
    const Result<std::size_t> sent = send(bytes);
    if (!sent) return sent.failure();
    bytes = bytes.subspan(*sent);
    if (bytes.empty()) return Done{};
    if (Clock::now() > deadline) return Failure{"the other end did not read within " + describe(timeout)};
    SocketWatch watch{.socket = this, .wantsRead = false, .wantsWrite = true};
    waitForSockets({&watch, 1}, deadline - Clock::now());
  }
}

bool Socket::waitUntilReadable(Seconds timeout) const {
  SocketWatch watch{.socket = this};
  return waitForSockets({&watch, 1}, timeout);
}

void Socket::failAfterSilence(Seconds silence) const {
  const int seconds = static_cast<int>(silence.count());
  setOption(handle_, SOL_SOCKET, SO_KEEPALIVE, 1);
  setOption(handle_, IPPROTO_TCP, kKeepIdle, 1);
  setOption(handle_, IPPROTO_TCP, kKeepInterval, 1);
  setOption(handle_, IPPROTO_TCP, kKeepCount, seconds);
  setOption(handle_, IPPROTO_TCP, kResendLimit, seconds * kResendUnitsASecond);  // No probe goes while data waits.
}

void Socket::disconnect() const {
  if (isOpen()) ::shutdown(native(handle_), kBothDirections);
}

std::uint16_t Socket::localPort() const {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  getsockname(native(handle_), reinterpret_cast<sockaddr*>(&address), &size);
  sockaddr_in head{};  // IPv4 and IPv6 keep the port in the same place.
  std::memcpy(&head, &address, sizeof head);
  return ntohs(head.sin_port);
}

bool waitForSockets(std::span<SocketWatch> watches, Seconds timeout) {
  std::vector<pollfd> entries;
  entries.reserve(watches.size());
  for (const SocketWatch& watch : watches) {
    const int events = (watch.wantsRead ? POLLIN : 0) | (watch.wantsWrite ? POLLOUT : 0);
    entries.push_back({native(watch.socket->handle()), static_cast<short>(events), 0});
  }
  // A signal, such as a profiler's, interrupts the wait; that is no timeout.
  const Clock::time_point deadline = deadlineAfter(timeout);
  int ready = 0;
  do {
    const double milliseconds = std::ceil(Seconds(deadline - Clock::now()).count() * 1000);
    ready = pollSockets(entries, static_cast<int>(std::clamp(milliseconds, 0.0, 2e9)));
  } while (ready < 0 && meansTryAgain(lastSocketError()));
  for (std::size_t index = 0; index < watches.size(); ++index) {
    watches[index].isReadable = (entries[index].revents & (POLLIN | POLLHUP | POLLERR)) != 0;
    watches[index].isWritable = (entries[index].revents & POLLOUT) != 0;
  }
  return ready > 0;
}

}  // namespace tfue
