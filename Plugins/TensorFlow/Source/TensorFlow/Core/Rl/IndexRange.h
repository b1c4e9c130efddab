#pragma once

#include <cstddef>

namespace tfue {

/// The indices from `first` up to, but not including, `stop`, for a range-based `for`.
struct IndexRange {
  struct Iterator {
    std::size_t index;

    std::size_t operator*() const { return index; }
    void operator++() { ++index; }
    bool operator!=(Iterator other) const { return index != other.index; }
  };

  static IndexRange only(std::size_t index) { return {index, index + 1}; }

  Iterator begin() const { return {first}; }
  Iterator end() const { return {stop}; }
  std::size_t size() const { return stop - first; }

  std::size_t first = 0;
  std::size_t stop = 0;
};

}  // namespace tfue
