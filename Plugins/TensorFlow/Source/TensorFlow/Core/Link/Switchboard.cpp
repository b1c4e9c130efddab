#include "Core/Link/Switchboard.h"

namespace tfue {
namespace {

// A game thread that has just waited is likely to wait again, so the pump keeps away for this long.
constexpr std::chrono::milliseconds kPumpRest{2};

}  // namespace

void Switchboard::Waker::wake() const {
  constexpr std::byte kAnyByte[1] = {};
  [[maybe_unused]] const Result<std::size_t> sent = sender.send(kAnyByte);
}

void Switchboard::Waker::clear() const {
  std::byte discarded[256];
  [[maybe_unused]] const Result<std::size_t> count = receiver.receive(discarded);
}

Switchboard::Switchboard() {
  for (Waker* waker : {&pumpWaker_, &gameWaker_}) {
    Result<std::pair<Socket, Socket>> ends = Socket::makePair();
    if (!ends) {
      health_ = Failure{"Cannot open a local socket: " + ends.failure().message + "."};
      return;
    }
    *waker = {std::move(ends->first), std::move(ends->second)};
  }
  runInBackground([this] { pump(); });
}

void Switchboard::close() {
  isClosing_ = true;
  pumpWaker_.wake();
  for (Job& job : jobs_) job.thread.join();
  jobs_.clear();
  for (const std::shared_ptr<Connection>& connection : connections_) connection->disconnect();
}

void Switchboard::runInBackground(Task job) {
  jobs_.remove_if([](Job& earlier) {
    if (!earlier.isDone) return false;
    earlier.thread.join();
    return true;
  });
  Job& entry = jobs_.emplace_back();
  entry.thread = std::thread([&entry, work = std::move(job)]() mutable {
    work();
    work = nullptr;  // Frees its captures now, so that joining a job that is done never waits.
    entry.isDone = true;
  });
}

std::shared_ptr<Connection> Switchboard::adopt(Greeted greeted, std::weak_ptr<ConnectionListener> listener) {
  auto connection = std::make_shared<Connection>(*this, std::move(greeted), std::move(listener));
  connection->postFrames();
  {
    const std::lock_guard lock(connectionsMutex_);
    connections_.push_back(connection);
  }
  wakePump();
  return connection;
}

void Switchboard::post(Task task, std::size_t bytes) {
  {
    const std::lock_guard lock(postedMutex_);
    posted_.push_back({std::move(task), bytes});
    postedBytes_ += bytes;
    ++postedCount_;
  }
  if (isGameBlocked_) gameWaker_.wake();
}

void Switchboard::runPosted(std::size_t most) {
  for (; most > 0 && postedCount_ > 0; --most) {
    if (taken_.empty()) {
      const std::lock_guard lock(postedMutex_);
      taken_.swap(posted_);
    }
    const Posted next = std::move(taken_.front());
    taken_.pop_front();
    postedBytes_ -= next.bytes;
    --postedCount_;
    next.task();
  }
}

void Switchboard::wakePump() {
  if (isPumpBlocked_.exchange(false)) pumpWaker_.wake();
}

bool Switchboard::waitForPosts(Clock::time_point deadline) {
  if (postedCount_ > 0) return true;
  gameServesUntil_ = Clock::time_point::max();
  wakePump();
  const std::lock_guard lock(servingMutex_);
  Clock::time_point now = Clock::now();
  do {
    isGameBlocked_ = true;
    if (postedCount_ == 0) awaitSockets(gameReadiness_, gameWaker_, deadline - now);
    isGameBlocked_ = false;
    serve(gameReadiness_);
    now = Clock::now();
  } while (postedCount_ == 0 && now < deadline);
  gameServesUntil_ = now + kPumpRest;
  return postedCount_ > 0;
}

void Switchboard::pump() {
  Readiness readiness;
  while (!isClosing_) {
    isPumpBlocked_ = true;  // First, so that no change after this goes unnoticed.
    if (Clock::now() < gameServesUntil_.load()) {
      isPumpBlocked_ = false;
      std::this_thread::sleep_for(kPumpRest);
      continue;
    }
    awaitSockets(readiness, pumpWaker_, std::chrono::hours(1));
    isPumpBlocked_ = false;
    if (const std::unique_lock lock(servingMutex_, std::try_to_lock); lock) serve(readiness);
  }
}

void Switchboard::awaitSockets(Readiness& readiness, const Waker& waker, Seconds timeout) {
  {
    const std::lock_guard lock(connectionsMutex_);
    std::erase_if(connections_, [](const auto& connection) { return connection->isClosed_.load(); });
    readiness.connections = connections_;
  }
  const bool wantsRead = !isFull();
  if (!wantsRead) std::erase_if(readiness.connections, [](const auto& each) { return each->queuedBytes() == 0; });
  readiness.watches.clear();
  for (const std::shared_ptr<Connection>& connection : readiness.connections) {
    readiness.watches.push_back({&connection->socket_, wantsRead, connection->queuedBytes() > 0});
  }
  readiness.watches.push_back({&waker.receiver});
  waitForSockets(readiness.watches, wantsRead ? timeout : Seconds(kPumpRest));
  if (readiness.watches.back().isReadable) waker.clear();
}

void Switchboard::serve(Readiness& readiness) {
  for (std::size_t index = 0; index < readiness.connections.size(); ++index) {
    if (readiness.watches[index].isWritable) readiness.connections[index]->writeQueued();
    if (readiness.watches[index].isReadable) readiness.connections[index]->readAvailable();
  }
  readiness.connections.clear();
}

}  // namespace tfue
