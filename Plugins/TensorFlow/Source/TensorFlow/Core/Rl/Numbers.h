#pragma once

#include <bit>
#include <charconv>
#include <cstdint>
#include <string>

namespace tfue {

// These test bits, because an engine built with fast floating point folds std::isnan and std::isfinite away.

inline bool isNotANumber(float value) {
  return (std::bit_cast<std::uint32_t>(value) & 0x7FFFFFFFU) > 0x7F800000U;
}

inline bool isFiniteNumber(float value) {
  return (std::bit_cast<std::uint32_t>(value) & 0x7F800000U) != 0x7F800000U;
}

/// The shortest text that reads back as this number, in any locale.
template <typename Number>
std::string numberText(Number value) {
  if (isNotANumber(static_cast<float>(value))) return "NaN";
  char text[32];
  return std::string(text, std::to_chars(text, text + sizeof text, value).ptr);
}

}  // namespace tfue
