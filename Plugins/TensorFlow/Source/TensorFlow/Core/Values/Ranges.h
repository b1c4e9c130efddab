#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>

// The algorithms of std::ranges that the core uses, with the same names and arguments. Up to 5.5, the engine's standard
// library on Linux does not have them.

namespace tfue::ranges {

template <typename Range, typename Predicate, typename Projection = std::identity>
auto find_if(Range&& items, Predicate predicate, Projection projection = {}) {
  return std::find_if(std::begin(items), std::end(items),
                      [&](auto&& item) { return std::invoke(predicate, std::invoke(projection, item)); });
}

template <typename Range, typename Value, typename Projection = std::identity>
auto find(Range&& items, const Value& value, Projection projection = {}) {
  return ranges::find_if(items, [&](const auto& item) { return std::equal_to<>()(item, value); }, projection);
}

template <typename Range, typename Predicate, typename Projection = std::identity>
bool any_of(Range&& items, Predicate predicate, Projection projection = {}) {
  return ranges::find_if(items, predicate, projection) != std::end(items);
}

template <typename Range, typename Predicate>
bool all_of(Range&& items, Predicate predicate) {
  return std::all_of(std::begin(items), std::end(items), predicate);
}

template <typename Range, typename Value, typename Projection = std::identity>
std::ptrdiff_t count(Range&& items, const Value& value, Projection projection = {}) {
  return std::count_if(std::begin(items), std::end(items),
                       [&](auto&& item) { return std::equal_to<>()(std::invoke(projection, item), value); });
}

template <typename First, typename Second, typename Predicate = std::equal_to<>,
          typename FirstProjection = std::identity, typename SecondProjection = std::identity>
bool equal(First&& first, Second&& second, Predicate predicate = {}, FirstProjection ofFirst = {},
           SecondProjection ofSecond = {}) {
  return std::equal(
      std::begin(first), std::end(first), std::begin(second), std::end(second),
      [&](auto&& one, auto&& other) { return predicate(std::invoke(ofFirst, one), std::invoke(ofSecond, other)); });
}

template <typename Range, typename Output>
void copy(Range&& items, Output output) {
  std::copy(std::begin(items), std::end(items), output);
}

template <typename Range, typename Output, typename Function>
void transform(Range&& items, Output output, Function function) {
  std::transform(std::begin(items), std::end(items), output, function);
}

template <typename Range, typename Value>
void fill(Range&& items, const Value& value) {
  std::fill(std::begin(items), std::end(items), value);
}

template <typename Range, typename Value>
void replace(Range&& items, const Value& unwanted, const Value& wanted) {
  std::replace_if(std::begin(items), std::end(items), [&](const auto& item) { return item == unwanted; }, wanted);
}

}  // namespace tfue::ranges
