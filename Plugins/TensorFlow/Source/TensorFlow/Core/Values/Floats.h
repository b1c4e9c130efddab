#pragma once

#include <cstdint>
#include <cstring>

namespace tfue {

// These read the bits, because an engine built with fast floating point may assume that no value is NaN.

template <typename Bits, typename Float>
Bits bitsOf(Float value) {
  static_assert(sizeof(Bits) == sizeof(Float));
  Bits bits;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

inline bool isFinite(float value) {
  return (bitsOf<std::uint32_t>(value) >> 23 & 0xFF) != 0xFF;
}

inline bool isFinite(double value) {
  return (bitsOf<std::uint64_t>(value) >> 52 & 0x7FF) != 0x7FF;
}

inline bool isNan(float value) {
  return (bitsOf<std::int32_t>(value) & 0x7FFFFFFF) > 0x7F800000;
}

}  // namespace tfue
