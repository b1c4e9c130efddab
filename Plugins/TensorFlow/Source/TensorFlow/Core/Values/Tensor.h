#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "Core/Values/Result.h"

namespace tfue {

/// The numbers are part of the protocol.
enum class ElementType : std::uint8_t {
  Float32,
  UInt8,
  Int32,
  Int64,
  Float64,
  Int16,
  UInt16,
  Bool,
  Int8,
  UInt32,
  UInt64,
  Float16
};

inline constexpr std::size_t kMaxRank = 8;
using Shape = std::vector<std::int64_t>;

/// For a message: `[2, 3]`.
std::string describeShape(const Shape& shape);

/// For two shapes of as many values: whether they differ only in extents of 1, or one is flat.
bool haveSameOrder(Shape one, Shape other);

/// Bytes in one element, or 0 for a number that names no type.
std::size_t elementSize(ElementType type);

/// Row-major elements that the caller owns.
struct TensorView {
  ElementType type = ElementType::Float32;
  Shape shape;
  std::span<const std::byte> bytes;
};

/// Row-major elements, owned.
struct Tensor {
  ElementType type = ElementType::Float32;
  Shape shape;
  std::vector<std::byte> bytes;

  TensorView view() const { return {type, shape, bytes}; }
};

/// Elements that last for as long as any copy of this does. They may lie in memory that Python has lent.
struct SharedTensor : TensorView {
  std::shared_ptr<const void> owner;

  const TensorView& view() const { return *this; }
};

/// A tensor whose elements are made only where they are wanted, which spares a copy. It borrows its source.
struct TensorRecipe {
  using Writer = std::function<void(std::span<std::byte>)>;

  TensorRecipe(const TensorView& source);
  TensorRecipe(ElementType element, Shape extents, std::size_t bytes, Writer writer)
      : type(element), shape(std::move(extents)), size(bytes), write(std::move(writer)) {}

  Tensor make() const;

  ElementType type;
  Shape shape;
  std::size_t size;  ///< In bytes.
  Writer write;      ///< Fills `size` bytes, which need not be aligned.
};

inline Result<Tensor> make(const Result<TensorRecipe>& recipe) {
  if (!recipe) return recipe.failure();
  return recipe->make();
}

/// The bytes that a tensor of this type and shape holds. Fails on a negative or absurd size.
Result<std::size_t> byteSize(ElementType type, const Shape& shape);

/// Fails, naming both sizes, unless the bytes fill the shape exactly.
Status validate(const TensorView& tensor);
Status validate(const TensorRecipe& tensor);

/// Converts the elements of a valid tensor, one for each of `out`.
void toFloats(const TensorView& tensor, std::span<float> out);
void toFloats(const TensorRecipe& tensor, std::span<float> out);

/// Fail, naming the first element that the new type would not hold exactly.
Status toIntegers(const TensorView& tensor, std::span<std::int64_t> out);
Status toDoubles(const TensorView& tensor, std::span<double> out);

}  // namespace tfue
