#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>

#include "Core/Values/Decimal.h"

namespace tfue {

// These read the bits, because an engine built with fast floating point may assume that no value is NaN.

inline bool isFinite(float value) {
  return (std::bit_cast<std::uint32_t>(value) >> 23 & 0xFF) != 0xFF;
}

inline bool isFinite(double value) {
  return (std::bit_cast<std::uint64_t>(value) >> 52 & 0x7FF) != 0x7FF;
}

inline bool isNan(float value) {
  return (std::bit_cast<std::int32_t>(value) & 0x7FFFFFFF) > 0x7F800000;
}

/// Whether a finite number would round to infinity as a float.
inline bool overflowsFloat(double value) {
  constexpr double kRoundsToInfinity = 0x1.ffffffp127;
  return std::fabs(value) >= kRoundsToInfinity;
}

inline bool areFinite(std::span<const float> values) {
  // Only an exponent of all ones carries into the sign. With no early exit, the loop is vectorised.
  std::uint32_t carries = 0;
  for (const float value : values) carries |= (std::bit_cast<std::uint32_t>(value) & 0x7F800000U) + 0x00800000U;
  return carries >> 31 == 0;
}

/// The shortest text that reads back as this number, in any locale.
template <typename Number>
std::string numberText(Number value) {
  if (isNan(static_cast<float>(value))) return "NaN";
  return writeDecimal(value);
}

}  // namespace tfue
