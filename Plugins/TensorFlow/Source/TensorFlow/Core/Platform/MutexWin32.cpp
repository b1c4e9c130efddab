#include "Core/Platform/Mutex.h"

#if defined(_WIN32)

#include <algorithm>
#include <cmath>

#include "Core/Platform/Win32.h"

namespace tfue {
namespace {

/// Windows' lock and condition variable are each one pointer, which starts as null.
template <typename Native>
Native* asNative(void*& storage) {
  static_assert(sizeof(Native) == sizeof storage);
  return reinterpret_cast<Native*>(&storage);
}

}  // namespace

void Mutex::lock() {
  AcquireSRWLockExclusive(asNative<SRWLOCK>(native_));
}

bool Mutex::try_lock() {
  return TryAcquireSRWLockExclusive(asNative<SRWLOCK>(native_)) != 0;
}

void Mutex::unlock() {
  ReleaseSRWLockExclusive(asNative<SRWLOCK>(native_));
}

void ConditionVariable::notify_one() {
  WakeConditionVariable(asNative<CONDITION_VARIABLE>(native_));
}

void ConditionVariable::notify_all() {
  WakeAllConditionVariable(asNative<CONDITION_VARIABLE>(native_));
}

void ConditionVariable::waitAtMost(Mutex& mutex, Seconds timeout) {
  const auto milliseconds = static_cast<DWORD>(std::min(std::ceil(timeout.count() * 1000), 2e9));
  SleepConditionVariableSRW(asNative<CONDITION_VARIABLE>(native_), asNative<SRWLOCK>(mutex.native_), milliseconds, 0);
}

}  // namespace tfue

#endif
