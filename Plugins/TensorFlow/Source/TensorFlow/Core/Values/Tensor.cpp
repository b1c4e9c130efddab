#include "Core/Values/Tensor.h"

#include <string>

namespace tfue {
namespace {

std::string describeShape(const Shape& shape) {
  std::string text;
  for (const std::int64_t extent : shape) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "[" + text + "]";
}

}  // namespace

std::size_t elementSize(ElementType type) {
  switch (type) {
    case ElementType::UInt8:
    case ElementType::Bool:
      return 1;
    case ElementType::Int16:
    case ElementType::UInt16:
      return 2;
    case ElementType::Float32:
    case ElementType::Int32:
      return 4;
    case ElementType::Int64:
    case ElementType::Float64:
      return 8;
  }
  return 0;
}

Result<std::size_t> byteSize(ElementType type, const Shape& shape) {
  constexpr std::int64_t kMaxBytes = std::int64_t{1} << 40;
  auto bytes = static_cast<std::int64_t>(elementSize(type));
  if (bytes == 0) return Failure{"The tensor's element type is unknown."};
  if (shape.size() > kMaxRank) return Failure{"A tensor can have at most " + std::to_string(kMaxRank) + " dimensions."};
  for (const std::int64_t extent : shape) {
    if (extent < 0 || extent > INT32_MAX || (extent > 0 && bytes > kMaxBytes / extent)) {
      return Failure{"No tensor can have the shape " + describeShape(shape) + "."};
    }
    bytes *= extent;
  }
  return static_cast<std::size_t>(bytes);
}

Status validate(const TensorView& tensor) {
  const Result<std::size_t> expected = byteSize(tensor.type, tensor.shape);
  if (!expected) return expected.failure();
  if (*expected == tensor.bytes.size()) return Done{};
  const std::size_t element = elementSize(tensor.type);
  return Failure{"The shape " + describeShape(tensor.shape) + " needs " + std::to_string(*expected / element) +
                 " values, but there are " + std::to_string(tensor.bytes.size() / element) + "."};
}

}  // namespace tfue
