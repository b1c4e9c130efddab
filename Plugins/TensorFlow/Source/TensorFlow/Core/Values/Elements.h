#pragma once

#include <bit>
#include <cstring>
#include <string>
#include <type_traits>

#include "Core/Values/Floats.h"
#include "Core/Values/Tensor.h"

// A tensor's elements one by one, each in its own C++ type.

namespace tfue {

inline float halfToFloat(std::uint16_t half) {
  const std::uint32_t exponent = half >> 10 & 0x1FU;
  const std::uint32_t fraction = half & 0x3FFU;
  const std::uint32_t magnitude = exponent == 0 ? std::bit_cast<std::uint32_t>(static_cast<float>(fraction) * 0x1p-24F)
                                                : (exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13;
  return std::bit_cast<float>((half & 0x8000U) << 16 | magnitude);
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
