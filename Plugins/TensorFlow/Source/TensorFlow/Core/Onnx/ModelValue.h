#pragma once

#include <span>
#include <string>
#include <vector>

#include "Core/Values/Tensor.h"

namespace tfue {

/// An input or an output of any model. ONNX's sequences and maps are held as one tensor too, so that a Blueprint can
/// keep every output in one array.
struct ModelValue {
  std::string name;  ///< An input with none goes by its place.
  Tensor tensor;     ///< The shape, and the numbers if it is no text.
  bool isText = false;
  std::vector<std::string> texts;
  bool hasShape = true;  ///< False for a plain list. A plain list of nothing is an optional value that is absent.

  /// Of a map, or of a sequence of maps such as scikit-learn's classes: one for each place along the last dimension.
  std::vector<std::string> keys;

  /// Of a sequence, whose tensors' elements follow one another. Tensors of one shape are stacked, and others are flat.
  std::vector<Shape> itemShapes;

  std::size_t count() const { return isText ? texts.size() : tensor.bytes.size() / elementSize(tensor.type); }
  Shape shapeOrLength() const { return hasShape ? tensor.shape : Shape{static_cast<std::int64_t>(count())}; }
  bool isAbsent() const { return !hasShape && count() == 0 && itemShapes.empty(); }
};

/// Fails on a negative or absurd extent. Unlike `byteSize`, it takes any number of dimensions.
Result<std::size_t> elementCount(const Shape& shape);

/// Fails, naming both sizes, unless the elements fill the shape exactly. A plain list is always valid.
Status validate(const ModelValue& value);

/// Fails unless all have one type.
Result<ModelValue> joinSequence(std::span<const ModelValue> items);

/// By its item shapes or, if it has none, along its first dimension.
Result<std::vector<ModelValue>> splitSequence(const ModelValue& sequence);

std::vector<float> floatsOf(const ModelValue& value);

// A Blueprint has no number for the largest values of uint64, so it holds a tensor with one of them as text too.

/// Empty unless the tensor has such a value.
std::vector<std::string> digitsIfBeyondInt64(const TensorView& tensor);

/// Whether the texts are whole numbers that round to these floats.
bool areDigitsOf(const std::vector<std::string>& texts, const TensorView& floats);

}  // namespace tfue
