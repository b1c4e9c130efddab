#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <thread>
#include <vector>

#include "Core/Link/Connection.h"
#include "Core/Platform/Mutex.h"

namespace tfue {

/// Keeps all waiting off the game thread. Background threads move bytes and do what blocks, and post tasks, which
/// the game thread runs when it chooses; so the rest of the core needs no locks.
///
/// A pump thread serves the sockets, except while the game thread waits in `waitForPosts`, which then serves them
/// itself. That spares a reply one wake-up, which costs more than the rest of a small call.
class Switchboard {
 public:
  using Task = std::function<void()>;

  Switchboard();
  ~Switchboard() { close(); }

  /// Waits for the background jobs, and ends every connection.
  void close();

  /// A failure means that the system gave no sockets, and no connection can be served.
  const Status& health() const { return health_; }

  // Game thread.
  std::shared_ptr<Connection> adopt(Greeted greeted, std::weak_ptr<ConnectionListener> listener);
  void runPosted(std::size_t most);
  bool waitForPosts(Clock::time_point deadline);

  /// Runs `job` on a thread of its own. It must end soon after `isClosing` turns true.
  void runInBackground(Task job);

  // Any thread.
  void post(Task task, std::size_t bytes = 0);
  bool isClosing() const { return isClosing_; }

  /// The game thread is behind. Sockets are then left unread, which holds Python back and bounds memory.
  bool isFull() const { return postedBytes_ > kMostPostedBytes || postedCount_ > kMostPosted; }

 private:
  friend class Connection;

  static constexpr std::size_t kMostPosted = 4096;
  static constexpr std::size_t kMostPostedBytes = 64 << 20;

  /// Ends another thread's wait on the sockets, which watches `receiver` too.
  struct Waker {
    void wake() const;
    void clear() const;

    Socket sender;
    Socket receiver;
  };

  struct Posted {
    Task task;
    std::size_t bytes = 0;
  };

  struct Job {
    std::thread thread;
    std::atomic<bool> isDone = false;
  };

  /// What one wait on the sockets found. The last watch is the waker's.
  struct Readiness {
    std::vector<std::shared_ptr<Connection>> connections;
    std::vector<SocketWatch> watches;
  };

  void pump();
  void wakePump();
  void awaitSockets(Readiness& readiness, const Waker& waker, Seconds timeout);
  static void serve(Readiness& readiness);

  Status health_ = Done{};
  Waker pumpWaker_;
  Waker gameWaker_;
  std::atomic<bool> isClosing_ = false;
  std::atomic<bool> isPumpBlocked_ = false;
  std::atomic<bool> isGameBlocked_ = false;
  std::atomic<Clock::time_point> gameServesUntil_{};
  Mutex servingMutex_;
  Readiness gameReadiness_;

  Mutex connectionsMutex_;
  std::vector<std::shared_ptr<Connection>> connections_;

  Mutex postedMutex_;
  std::deque<Posted> posted_;
  std::atomic<std::size_t> postedCount_ = 0;
  std::atomic<std::size_t> postedBytes_ = 0;
  std::deque<Posted> taken_;  // The game thread's, so that it locks once for many tasks.

  std::list<Job> jobs_;
};

}  // namespace tfue
