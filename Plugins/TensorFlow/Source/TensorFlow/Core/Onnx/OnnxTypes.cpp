#include "Core/Onnx/OnnxTypes.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "Core/Values/Elements.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

using OnnxKind = OnnxType::Kind;

constexpr SmallFloatFormat kHalf{.fractionBits = 10, .bias = 15, .largest = 0x7BFF, .nan = 0x7E00, .infinity = 0x7C00};
constexpr SmallFloatFormat kBrainFloat{
    .fractionBits = 7, .bias = 127, .largest = 0x7F7F, .nan = 0x7FC0, .infinity = 0x7F80};
constexpr SmallFloatFormat kE4M3{.fractionBits = 3, .bias = 7, .largest = 0x7E, .nan = 0x7F};
constexpr SmallFloatFormat kE4M3Fnuz{.fractionBits = 3, .bias = 8, .largest = 0x7F, .nan = 0x80};
constexpr SmallFloatFormat kE5M2{.fractionBits = 2, .bias = 15, .largest = 0x7B, .nan = 0x7F, .infinity = 0x7C};
constexpr SmallFloatFormat kE5M2Fnuz{.fractionBits = 2, .bias = 16, .largest = 0x7F, .nan = 0x80};
constexpr SmallFloatFormat kE2M1{.fractionBits = 1, .bias = 1, .largest = 0x7};

constexpr OnnxType kOnnxTypes[] = {
    {ort::DataType::Float32, "float32", OnnxKind::Float, 32, ElementType::Float32},
    {ort::DataType::Float64, "float64", OnnxKind::Float, 64, ElementType::Float64},
    {ort::DataType::Bool, "bool", OnnxKind::Bool, 8, ElementType::Bool},
    {ort::DataType::Int8, "int8", OnnxKind::Signed, 8, ElementType::Int8},
    {ort::DataType::Int16, "int16", OnnxKind::Signed, 16, ElementType::Int16},
    {ort::DataType::Int32, "int32", OnnxKind::Signed, 32, ElementType::Int32},
    {ort::DataType::Int64, "int64", OnnxKind::Signed, 64, ElementType::Int64},
    {ort::DataType::UInt8, "uint8", OnnxKind::Unsigned, 8, ElementType::UInt8},
    {ort::DataType::UInt16, "uint16", OnnxKind::Unsigned, 16, ElementType::UInt16},
    {ort::DataType::UInt32, "uint32", OnnxKind::Unsigned, 32, ElementType::UInt32},
    {ort::DataType::UInt64, "uint64", OnnxKind::Unsigned, 64, ElementType::UInt64},
    {ort::DataType::Float16, "float16", OnnxKind::SmallFloat, 16, ElementType::Float16, kHalf},
    {ort::DataType::BFloat16, "bfloat16", OnnxKind::SmallFloat, 16, ElementType::Float32, kBrainFloat},
    {ort::DataType::Float8E4M3, "float8e4m3fn", OnnxKind::SmallFloat, 8, ElementType::Float32, kE4M3},
    {ort::DataType::Float8E4M3Fnuz, "float8e4m3fnuz", OnnxKind::SmallFloat, 8, ElementType::Float32, kE4M3Fnuz},
    {ort::DataType::Float8E5M2, "float8e5m2", OnnxKind::SmallFloat, 8, ElementType::Float32, kE5M2},
    {ort::DataType::Float8E5M2Fnuz, "float8e5m2fnuz", OnnxKind::SmallFloat, 8, ElementType::Float32, kE5M2Fnuz},
    {ort::DataType::Float4E2M1, "float4e2m1", OnnxKind::SmallFloat, 4, ElementType::Float32, kE2M1},
    {ort::DataType::Int4, "int4", OnnxKind::Signed, 4, ElementType::Int8},
    {ort::DataType::UInt4, "uint4", OnnxKind::Unsigned, 4, ElementType::UInt8},
    {ort::DataType::Int2, "int2", OnnxKind::Signed, 2, ElementType::Int8},
    {ort::DataType::UInt2, "uint2", OnnxKind::Unsigned, 2, ElementType::UInt8},
    {ort::DataType::String, "string", OnnxKind::Text, 0, ElementType::UInt8},
};

/// An element's bits, or nothing if its type cannot hold the value.
using ElementCode = std::optional<std::uint64_t>;

// On the bits alone, since an engine built with fast floating point may assume that all values are finite.
ElementCode encodeSmallFloat(double value, const OnnxType& type) {
  constexpr std::uint64_t kHiddenBit = std::uint64_t{1} << 52;
  const SmallFloatFormat& format = type.format;
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const std::uint64_t signBit = std::uint64_t{1} << (type.bits - 1);
  const std::uint64_t sign = (bits >> 63) != 0 ? signBit : 0;
  const std::uint64_t fraction = bits & (kHiddenBit - 1);
  if (!isFinite(value)) {
    const std::uint32_t special = fraction != 0 ? format.nan : format.infinity;
    return special != 0 ? ElementCode(sign | special) : std::nullopt;
  }
  const int ownExponent = static_cast<int>((bits >> 52) & 0x7FF) - 1023;
  const int exponent = std::max(ownExponent, 1 - format.bias);  // A subnormal has the least, and drops more digits.
  const int dropped = std::min(52 - format.fractionBits + exponent - ownExponent, 60);
  const std::uint64_t digits = kHiddenBit | fraction;
  const std::uint64_t halfToEven = (std::uint64_t{1} << (dropped - 1)) - 1 + ((digits >> dropped) & 1);
  // The hidden bit adds the 1 that the exponent lacks here, and a rounding that overflows adds another.
  const std::uint64_t code = (static_cast<std::uint64_t>(exponent + format.bias - 1) << format.fractionBits) +
                             ((digits + halfToEven) >> dropped);
  if (code > format.largest) return std::nullopt;
  const bool hasNegativeZero = format.nan != signBit;
  return code == 0 && !hasNegativeZero ? 0 : sign | code;
}

float decodeSmallFloat(std::uint32_t code, const OnnxType& type) {
  const SmallFloatFormat& format = type.format;
  const std::uint32_t signBit = 1U << (type.bits - 1);
  const std::uint32_t magnitude = code & (signBit - 1);
  const int exponent = static_cast<int>(magnitude >> format.fractionBits);
  const std::uint32_t digits =
      (magnitude & ((1U << format.fractionBits) - 1)) | (exponent > 0 ? 1U << format.fractionBits : 0U);
  std::uint32_t bits = 0x7FC00000;  // NaN.
  if (magnitude <= format.largest && !(code == signBit && format.nan == signBit)) {
    const int scale = std::max(exponent, 1) - format.bias - format.fractionBits;
    bits = std::bit_cast<std::uint32_t>(static_cast<float>(std::ldexp(static_cast<double>(digits), scale)));
  } else if (format.infinity != 0 && magnitude == format.infinity) {
    bits = 0x7F800000;  // Infinity.
  }
  return std::bit_cast<float>(bits | ((code & signBit) != 0 ? 0x80000000U : 0U));
}

std::uint64_t largestInteger(const OnnxType& type) {
  if (type.kind == OnnxKind::Bool) return 1;
  return ~std::uint64_t{0} >> (64 - type.bits + (type.kind == OnnxKind::Signed ? 1 : 0));
}

std::int64_t leastInteger(const OnnxType& type) {
  return type.kind == OnnxKind::Signed ? static_cast<std::int64_t>(~largestInteger(type)) : 0;
}

template <typename Element>
ElementCode encodeInteger(Element element, const OnnxType& type) {
  if constexpr (std::is_integral_v<Element>) {
    const bool fits =
        std::cmp_greater_equal(element, leastInteger(type)) && std::cmp_less_equal(element, largestInteger(type));
    return fits ? ElementCode(static_cast<std::uint64_t>(element)) : std::nullopt;
  } else {
    const auto number = static_cast<double>(element);
    if (!isFinite(number) || number != std::trunc(number) || number < -0x1p63 || number >= 0x1p64) return std::nullopt;
    return number < 0 ? encodeInteger(static_cast<std::int64_t>(number), type)
                      : encodeInteger(static_cast<std::uint64_t>(number), type);
  }
}

int binaryDigitsOf(const OnnxType& type) {
  if (type.kind == OnnxKind::SmallFloat) return type.format.fractionBits + 1;
  return type.bits == 32 ? std::numeric_limits<float>::digits : std::numeric_limits<double>::digits;
}

template <typename Element>
ElementCode encodeFloat(Element element, const OnnxType& type) {
  const auto number = static_cast<double>(element);
  ElementCode code = std::bit_cast<std::uint64_t>(number);
  if (type.kind == OnnxKind::SmallFloat) {
    code = encodeSmallFloat(number, type);
  } else if (type.bits == 32) {
    if (isFinite(number) && overflowsFloat(number)) return std::nullopt;
    code = std::bit_cast<std::uint32_t>(static_cast<float>(number));
  }
  if constexpr (std::is_integral_v<Element>) {
    if (!fitsDigits(element, binaryDigitsOf(type))) return std::nullopt;
  }
  return code;
}

// Elements of fewer than eight bits are packed, with the first in the lowest bits.
void putElementCode(std::byte* bytes, std::size_t index, std::size_t bits, std::uint64_t code) {
  std::byte* place = bytes + index * bits / 8;
  if (bits >= 8) {
    std::memcpy(place, &code, bits / 8);
    return;
  }
  const std::size_t shift = index * bits % 8;
  *place = (shift == 0 ? std::byte() : *place) | static_cast<std::byte>((code & ((1U << bits) - 1)) << shift);
}

std::uint32_t getElementCode(const std::byte* bytes, std::size_t index, std::size_t bits) {
  std::uint32_t code = 0;
  std::memcpy(&code, bytes + index * bits / 8, (bits + 7) / 8);
  const std::size_t shift = index * bits % 8;
  return (code >> shift) & ((1U << bits) - 1);
}

}  // namespace

const OnnxType* findOnnxType(ort::DataType code) {
  const auto type = ranges::find(kOnnxTypes, code, &OnnxType::code);
  return type != std::end(kOnnxTypes) ? type : nullptr;
}

const OnnxType& onnxTypeOf(ElementType type) {
  return *ranges::find(kOnnxTypes, type, &OnnxType::holder);
}

Status writeOnnxElements(const TensorView& source, const OnnxType& type, std::span<std::byte> out) {
  if (type.isNative() && source.type == type.holder) {
    if (!out.empty()) std::memcpy(out.data(), source.bytes.data(), out.size());
    return Done{};
  }
  const bool isFloat = type.kind == OnnxKind::Float || type.kind == OnnxKind::SmallFloat;
  std::string misfit;
  visitElements(source, [&](std::size_t index, auto element) {
    const ElementCode code = isFloat ? encodeFloat(element, type) : encodeInteger(element, type);
    if (!code && misfit.empty()) misfit = "value " + std::to_string(index) + " is " + elementText(element) + ".";
    putElementCode(out.data(), index, type.bits, code.value_or(0));
  });
  if (misfit.empty()) return Done{};
  if (isFloat) return Failure{"must hold numbers that fit " + std::string(type.name) + ", but " + misfit};
  return Failure{"must hold whole numbers from " + std::to_string(leastInteger(type)) + " to " +
                 std::to_string(largestInteger(type)) + ", but " + misfit};
}

Tensor readOnnxElements(const OnnxType& type, Shape shape, std::size_t count, const std::byte* bytes) {
  if (type.isNative()) return {type.holder, std::move(shape), {bytes, bytes + type.byteSize(count)}};
  const std::size_t size = elementSize(type.holder);
  Tensor tensor{type.holder, std::move(shape), std::vector<std::byte>(count * size)};
  for (std::size_t index = 0; index < count; ++index) {
    std::uint32_t code = getElementCode(bytes, index, type.bits);
    if (type.kind == OnnxKind::SmallFloat) code = std::bit_cast<std::uint32_t>(decodeSmallFloat(code, type));
    if (type.kind == OnnxKind::Signed && code > largestInteger(type)) code -= 1U << type.bits;
    std::memcpy(&tensor.bytes[index * size], &code, size);
  }
  return tensor;
}

}  // namespace tfue
