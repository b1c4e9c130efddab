#include "Core/Values/Tensor.h"

#include <cstring>
#include <string>

namespace tfue {
namespace {

template <typename Element>
void castToFloats(const TensorView& tensor, std::span<float> out) {
  for (std::size_t index = 0; index < out.size(); ++index) {
    Element element;
    std::memcpy(&element, tensor.bytes.data() + index * sizeof element, sizeof element);
    out[index] = static_cast<float>(element);
  }
}

Status validateSize(ElementType type, const Shape& shape, std::size_t size) {
  const Result<std::size_t> expected = byteSize(type, shape);
  if (!expected) return expected.failure();
  if (*expected == size) return Done{};
  const std::size_t element = elementSize(type);
  return Failure{"The shape " + describeShape(shape) + " needs " + std::to_string(*expected / element) +
                 " values, but there are " + std::to_string(size / element) + "."};
}

}  // namespace

TensorRecipe::TensorRecipe(const TensorView& source)
    : TensorRecipe(source.type, source.shape, source.bytes.size(), [bytes = source.bytes](std::span<std::byte> out) {
        if (!bytes.empty()) std::memcpy(out.data(), bytes.data(), bytes.size());
      }) {}

Tensor TensorRecipe::make() const {
  Tensor tensor{type, shape, std::vector<std::byte>(size)};
  write(tensor.bytes);
  return tensor;
}

std::string describeShape(const Shape& shape) {
  std::string text;
  for (const std::int64_t extent : shape) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "[" + text + "]";
}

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
  return validateSize(tensor.type, tensor.shape, tensor.bytes.size());
}

Status validate(const TensorRecipe& tensor) {
  return validateSize(tensor.type, tensor.shape, tensor.size);
}

void toFloats(const TensorRecipe& tensor, std::span<float> out) {
  if (tensor.type == ElementType::Float32) return tensor.write(std::as_writable_bytes(out));
  toFloats(tensor.make().view(), out);
}

void toFloats(const TensorView& tensor, std::span<float> out) {
  switch (tensor.type) {
    case ElementType::Float32:
      return castToFloats<float>(tensor, out);
    case ElementType::Float64:
      return castToFloats<double>(tensor, out);
    case ElementType::Bool:
    case ElementType::UInt8:
      return castToFloats<std::uint8_t>(tensor, out);
    case ElementType::Int16:
      return castToFloats<std::int16_t>(tensor, out);
    case ElementType::UInt16:
      return castToFloats<std::uint16_t>(tensor, out);
    case ElementType::Int32:
      return castToFloats<std::int32_t>(tensor, out);
    case ElementType::Int64:
      return castToFloats<std::int64_t>(tensor, out);
  }
}

}  // namespace tfue
