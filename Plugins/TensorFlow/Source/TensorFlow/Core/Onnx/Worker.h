#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <thread>
#include <utility>

#include "Core/Platform/Mutex.h"
#include "Core/Platform/System.h"

namespace tfue {

/// A value that another thread will give.
template <typename T>
class Pending {
 public:
  /// Null if it does not come within `timeout`. The value lives as long as this does.
  const T* get(Seconds timeout = Seconds(0)) const {
    std::unique_lock lock(mutex_);
    if (timeout > Seconds(0)) done_.wait_until(lock, deadlineAfter(timeout), [this] { return value_.has_value(); });
    return value_ ? &*value_ : nullptr;
  }

  /// Only the first counts.
  void set(T value) {
    const std::lock_guard lock(mutex_);
    if (!value_) value_.emplace(std::move(value));
    done_.notify_all();
  }

 private:
  mutable Mutex mutex_;
  mutable ConditionVariable done_;
  std::optional<T> value_;
};

template <typename T>
using Future = std::shared_ptr<const Pending<T>>;

/// Runs jobs in order on a thread, which the first one starts. Only one thread at a time may post.
class Worker {
 public:
  /// Waits for the job under way, and drops the others.
  ~Worker();

  template <typename Job>
  auto post(Job job) -> Future<decltype(job())> {
    const auto pending = std::make_shared<Pending<decltype(job())>>();
    enqueue([pending, work = std::move(job)]() mutable { pending->set(work()); });
    return pending;
  }

 private:
  void enqueue(std::function<void()> job);
  std::function<void()> nextJob();

  Mutex mutex_;
  ConditionVariable wake_;
  std::deque<std::function<void()>> jobs_;
  bool isStopping_ = false;
  std::thread thread_;
};

}  // namespace tfue
