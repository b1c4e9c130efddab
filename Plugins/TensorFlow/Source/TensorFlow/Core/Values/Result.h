#pragma once

#include <optional>
#include <string>
#include <utility>

namespace tfue {

/// Why something failed, in words for the user.
struct Failure {
  std::string message;
};

/// A value or a Failure. The core has no exceptions: bad input comes back as one of these.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Failure failure) : failure_(std::move(failure)) {}

  explicit operator bool() const { return value_.has_value(); }
  T& operator*() { return *value_; }
  const T& operator*() const { return *value_; }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }
  const Failure& failure() const { return failure_; }

 private:
  std::optional<T> value_;
  Failure failure_;
};

/// The value of work that gives nothing but can fail: `return Done{};`.
struct Done {};
using Status = Result<Done>;

}  // namespace tfue
