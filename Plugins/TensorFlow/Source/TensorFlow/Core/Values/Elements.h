#pragma once

#include <bit>
#include <cstring>
#include <string>
#include <type_traits>
#include <utility>

#include "Core/Values/Floats.h"
#include "Core/Values/Tensor.h"

// A tensor's elements one by one, each in its own C++ type.

namespace tfue {

inline float halfToFloat(std::uint16_t half) {
  const std::uint32_t sign = (half & 0x8000U) << 16;
  const std::uint32_t exponent = (half >> 10) & 0x1FU;
  const std::uint32_t fraction = half & 0x3FFU;
  if (exponent == 0) {  // Zero, or subnormal.
    return std::bit_cast<float>(sign | std::bit_cast<std::uint32_t>(static_cast<float>(fraction) * 0x1p-24F));
  }
  // All ones means infinity or NaN in both types. Any other exponent changes its bias.
  const std::uint32_t floatExponent = exponent == 0x1F ? 0xFF : exponent + (127 - 15);
  return std::bit_cast<float>(sign | (floatExponent << 23) | (fraction << 13));
}

/// Whether a float with this many binary digits holds the integer without rounding.
template <typename Integer>
bool fitsDigits(Integer number, int digits) {
  const auto bits = static_cast<std::uint64_t>(number);
  const std::uint64_t magnitude = std::cmp_less(number, 0) ? ~bits + 1 : bits;
  return 64 - std::countl_zero(magnitude) - std::countr_zero(magnitude) <= digits;
}

template <typename Element, typename Visit>
void visitAs(const TensorView& tensor, Visit visit) {
  const std::byte* bytes = tensor.bytes.data();
  for (std::size_t index = 0, count = tensor.bytes.size() / sizeof(Element); index < count; ++index) {
    Element element;
    std::memcpy(&element, bytes + index * sizeof element, sizeof element);
    visit(index, element);
  }
}

/// Calls `visit(index, element)` for each element, in its own type.
template <typename Visit>
void visitElements(const TensorView& tensor, Visit visit) {
  switch (tensor.type) {
    case ElementType::Float16:
      return visitAs<std::uint16_t>(tensor,
                                    [&](std::size_t index, std::uint16_t half) { visit(index, halfToFloat(half)); });
    case ElementType::Float32:
      return visitAs<float>(tensor, visit);
    case ElementType::Float64:
      return visitAs<double>(tensor, visit);
    case ElementType::Int8:
      return visitAs<std::int8_t>(tensor, visit);
    case ElementType::Bool:
    case ElementType::UInt8:
      return visitAs<std::uint8_t>(tensor, visit);
    case ElementType::Int16:
      return visitAs<std::int16_t>(tensor, visit);
    case ElementType::UInt16:
      return visitAs<std::uint16_t>(tensor, visit);
    case ElementType::Int32:
      return visitAs<std::int32_t>(tensor, visit);
    case ElementType::UInt32:
      return visitAs<std::uint32_t>(tensor, visit);
    case ElementType::Int64:
      return visitAs<std::int64_t>(tensor, visit);
    case ElementType::UInt64:
      return visitAs<std::uint64_t>(tensor, visit);
  }
}

template <typename Element>
std::string elementText(Element element) {
  if constexpr (std::is_integral_v<Element>) {
    return std::to_string(element);
  } else {
    return numberText(element);
  }
}

}  // namespace tfue
