#pragma once

#include <mutex>

#include "Core/Platform/System.h"

#if !defined(_WIN32)
#include <condition_variable>
#endif

namespace tfue {

#if defined(_WIN32)

// Built by MSVC 14.40 or later, std::mutex and std::condition_variable crash on an older msvcp140.dll, which a player
// may well have. The macro that restores their old form comes too late for Unreal's shared precompiled header. These
// call Windows itself, and keep the standard names so that std::lock_guard takes them.

class Mutex {
 public:
  Mutex() = default;
  Mutex(const Mutex&) = delete;
  Mutex& operator=(const Mutex&) = delete;

  void lock();
  bool try_lock();
  void unlock();

 private:
  friend class ConditionVariable;

  void* native_ = nullptr;  // An SRWLOCK.
};

class ConditionVariable {
 public:
  ConditionVariable() = default;
  ConditionVariable(const ConditionVariable&) = delete;
  ConditionVariable& operator=(const ConditionVariable&) = delete;

  void notify_one();
  void notify_all();

  template <typename Predicate>
  void wait(std::unique_lock<Mutex>& lock, Predicate isReady) {
    wait_until(lock, Clock::time_point::max(), isReady);
  }

  template <typename Predicate>
  bool wait_until(std::unique_lock<Mutex>& lock, Clock::time_point deadline, Predicate isReady) {
    while (!isReady()) {
      const Clock::time_point now = Clock::now();
      if (now >= deadline) return false;
      waitAtMost(*lock.mutex(), deadline - now);
    }
    return true;
  }

 private:
  void waitAtMost(Mutex& mutex, Seconds timeout);

  void* native_ = nullptr;  // A CONDITION_VARIABLE.
};

#else

using Mutex = std::mutex;
using ConditionVariable = std::condition_variable;

#endif

}  // namespace tfue
