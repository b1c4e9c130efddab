#include "Core/Onnx/ModelValue.h"

#include <cstdlib>
#include <utility>

#include "Core/Values/Elements.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

template <typename Item>
std::vector<Item> sliceOf(const std::vector<Item>& items, std::size_t first, std::size_t count) {
  return {items.data() + first, items.data() + first + count};
}

}  // namespace

Result<std::size_t> elementCount(const Shape& shape) {
  constexpr std::int64_t kMostElements = std::int64_t{1} << 40;
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0 || (extent > 0 && count > kMostElements / extent)) {
      return Failure{"No tensor can have the shape " + describeShape(shape) + "."};
    }
    count *= extent;
  }
  return static_cast<std::size_t>(count);
}

Status validate(const ModelValue& value) {
  const Result<std::size_t> count = elementCount(value.shapeOrLength());
  if (!count) return count.failure();
  if (*count == value.count()) return Done{};
  return Failure{"The shape " + describeShape(value.tensor.shape) + " needs " + std::to_string(*count) +
                 " values, but there are " + std::to_string(value.count()) + "."};
}

Result<ModelValue> joinSequence(std::span<const ModelValue> items) {
  ModelValue joined;
  for (const ModelValue& item : items) {
    if (const Status valid = validate(item); !valid) return valid.failure();
    // An empty tensor from a Blueprint has no type to speak of, so the first with elements gives it.
    if (joined.count() == 0) {
      joined.tensor.type = item.tensor.type;
      joined.isText = item.isText;
    } else if (item.count() > 0 && (item.isText != joined.isText || item.tensor.type != joined.tensor.type)) {
      return Failure{"The tensors of a sequence must all have one type."};
    }
    joined.tensor.bytes.insert(joined.tensor.bytes.end(), item.tensor.bytes.begin(), item.tensor.bytes.end());
    joined.texts.insert(joined.texts.end(), item.texts.begin(), item.texts.end());
    joined.itemShapes.push_back(item.shapeOrLength());
  }
  const std::vector<Shape>& shapes = joined.itemShapes;
  joined.tensor.shape = {static_cast<std::int64_t>(joined.count())};
  if (!shapes.empty() && ranges::count(shapes, shapes[0]) == std::ssize(shapes)) {
    joined.tensor.shape = shapes[0];
    joined.tensor.shape.insert(joined.tensor.shape.begin(), std::ssize(shapes));
  }
  return joined;
}

Result<std::vector<ModelValue>> splitSequence(const ModelValue& sequence) {
  constexpr std::int64_t kMostItems = 1 << 24;  // Empty tensors cost their maker nothing.
  if (const Status valid = validate(sequence); !valid) return valid.failure();
  std::vector<Shape> shapes = sequence.itemShapes;
  if (shapes.empty()) {
    const Shape whole = sequence.shapeOrLength();
    if (whole.empty() || whole[0] > kMostItems) {
      return Failure{"The shape " + describeShape(whole) + " is no sequence's."};
    }
    shapes.assign(static_cast<std::size_t>(whole[0]), Shape(whole.begin() + 1, whole.end()));
  }
  const Failure misfit{"The item shapes do not add up to the " + std::to_string(sequence.count()) + " values."};
  const std::size_t size = elementSize(sequence.tensor.type);
  std::vector<ModelValue> items;
  std::size_t first = 0;
  for (const Shape& shape : shapes) {
    const Result<std::size_t> count = elementCount(shape);
    if (!count || *count > sequence.count() - first) return misfit;
    ModelValue item{.tensor = {sequence.tensor.type, shape}, .isText = sequence.isText, .keys = sequence.keys};
    if (item.isText) {
      item.texts = sliceOf(sequence.texts, first, *count);
    } else {
      item.tensor.bytes = sliceOf(sequence.tensor.bytes, first * size, *count * size);
    }
    items.push_back(std::move(item));
    first += *count;
  }
  if (first != sequence.count()) return misfit;
  return items;
}

std::vector<float> floatsOf(const ModelValue& value) {
  std::vector<float> values(value.isText ? 0 : value.count());
  toFloats(value.tensor.view(), values);
  return values;
}

std::vector<std::string> digitsIfBeyondInt64(const TensorView& tensor) {
  if (tensor.type != ElementType::UInt64) return {};
  bool isBeyond = false;
  visitAs<std::uint64_t>(tensor, [&](std::size_t, std::uint64_t number) {
    if (!std::in_range<std::int64_t>(number)) isBeyond = true;
  });
  if (!isBeyond) return {};
  std::vector<std::string> digits;
  visitAs<std::uint64_t>(tensor, [&](std::size_t, std::uint64_t number) { digits.push_back(std::to_string(number)); });
  return digits;
}

bool areDigitsOf(const std::vector<std::string>& texts, const TensorView& floats) {
  if (floats.type != ElementType::Float32 || floats.bytes.size() != texts.size() * sizeof(float)) return false;
  bool areSame = true;
  visitAs<float>(floats, [&](std::size_t index, float value) {
    const unsigned long long number = std::strtoull(texts[index].c_str(), nullptr, 10);
    areSame = areSame && std::to_string(number) == texts[index] && static_cast<float>(number) == value;
  });
  return areSame;
}

}  // namespace tfue
