#include "Core/Link/Connection.h"

#include "Core/Link/Switchboard.h"

namespace tfue {

Connection::Connection(Switchboard& switchboard, Greeted greeted, std::weak_ptr<ConnectionListener> listener)
    : switchboard_(switchboard),
      socket_(std::move(greeted.socket)),
      reader_(std::move(greeted.reader)),
      listener_(std::move(listener)) {}

void Connection::send(std::vector<std::byte> frame) {
  if (isClosed_) return;
  {
    const std::lock_guard lock(queueMutex_);
    const bool isFirst = queue_.empty();
    if (isFirst) {
      const Result<std::size_t> sent = socket_.send(frame);
      if (sent && *sent == frame.size()) return;
      sentOfFirst_ = sent ? *sent : 0;
    }
    queuedBytes_ += frame.size();
    queue_.push_back(std::move(frame));
    if (!isFirst) return;
  }
  switchboard_.wakePump();
}

// The lock is never held over a system call or a large free, so `send` cannot be kept waiting.
void Connection::writeQueued() {
  while (queuedBytes_ > 0) {
    std::unique_lock lock(queueMutex_);
    const std::span<const std::byte> unsent = std::span(queue_.front()).subspan(sentOfFirst_);
    lock.unlock();
    // After a failure the frame is dropped; reading finds the end, and first whatever came before it.
    const Result<std::size_t> sent = socket_.send(unsent);
    lock.lock();
    if (sent && *sent < unsent.size()) {
      sentOfFirst_ += *sent;
      return;
    }
    const std::vector<std::byte> finished = std::move(queue_.front());
    queue_.pop_front();
    sentOfFirst_ = 0;
    queuedBytes_ -= finished.size();
    lock.unlock();
  }
}

void Connection::readAvailable() {
  if (isClosed_) return;
  if (const Result<std::size_t> count = reader_.fill(socket_); !count) return close(count.failure().message);
  postFrames();
}

void Connection::postFrames() {
  while (true) {
    const Result<std::optional<Frame>> next = reader_.next();
    if (!next) return close(next.failure().message);
    if (!*next) return;
    const Frame& frame = **next;
    switchboard_.post(
        [weak = listener_, owned = Message(frame)]() mutable {
          if (const std::shared_ptr<ConnectionListener> listener = weak.lock()) listener->onMessage(owned);
        },
        frame.name.size() + frame.text.size() + frame.data.size());
  }
}

void Connection::disconnect() {
  isClosed_ = true;
  socket_.disconnect();
  switchboard_.wakePump();
}

void Connection::close(const std::string& reason) {
  disconnect();
  switchboard_.post([weak = listener_, reason] {
    if (const std::shared_ptr<ConnectionListener> listener = weak.lock()) listener->onClosed(reason);
  });
}

}  // namespace tfue
