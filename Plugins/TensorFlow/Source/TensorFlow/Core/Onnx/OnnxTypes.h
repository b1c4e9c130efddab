#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "Core/Onnx/OnnxApi.h"
#include "Core/Values/Tensor.h"

namespace tfue {

/// A float of 16 bits or fewer: a sign, an exponent and a fraction. Codes are given without their sign.
struct SmallFloatFormat {
  int fractionBits = 0;
  int bias = 0;
  std::uint32_t largest = 0;   ///< The code of the largest finite value.
  std::uint32_t nan = 0;       ///< 0 if it has none. The sign bit alone, if NaN takes the place of -0.
  std::uint32_t infinity = 0;  ///< 0 if it has none.
};

/// A type of ONNX's elements.
struct OnnxType {
  enum class Kind : std::uint8_t { Signed, Unsigned, Bool, Float, SmallFloat, Text };

  ort::DataType code;
  const char* name;
  Kind kind;
  std::size_t bits;
  ElementType holder;  ///< The same type of the core or, where it lacks that, one that holds every value exactly.
  SmallFloatFormat format = {};

  bool isText() const { return kind == Kind::Text; }
  bool isNative() const { return !isText() && bits == 8 * elementSize(holder); }
  std::size_t byteSize(std::size_t count) const { return (count * bits + 7) / 8; }
};

/// Null for a type that ONNX Runtime does not compute with, such as complex numbers.
const OnnxType* findOnnxType(ort::DataType code);
const OnnxType& onnxTypeOf(ElementType type);

/// Converts to a type of numbers, into `type.byteSize` bytes. A float is rounded to the nearest of a narrower float.
/// Any other change of a value fails, with words that follow the input's name.
Status writeOnnxElements(const TensorView& source, const OnnxType& type, std::span<std::byte> out);

/// `count` numbers as the type's `holder`.
Tensor readOnnxElements(const OnnxType& type, Shape shape, std::size_t count, const std::byte* bytes);

}  // namespace tfue
