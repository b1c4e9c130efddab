#include "Core/Values/Tensor.h"

#include <cmath>
#include <cstring>
#include <limits>
#include <string>
#include <utility>

#include "Core/Values/Elements.h"
#include "Core/Values/Floats.h"

namespace tfue {
namespace {

template <typename Element>
bool fitsInteger(Element element) {
  if constexpr (std::is_integral_v<Element>) {
    return std::in_range<std::int64_t>(element);
  } else {
    const auto number = static_cast<double>(element);
    return isFinite(number) && number >= -0x1p63 && number < 0x1p63 && number == std::trunc(number);
  }
}

template <typename Element>
bool fitsDouble([[maybe_unused]] Element element) {
  if constexpr (std::is_integral_v<Element>) {
    return fitsDigits(element, std::numeric_limits<double>::digits);
  } else {
    return true;
  }
}

template <typename Target, typename Fits>
Status convertExactly(const TensorView& tensor, std::span<Target> out, const char* target, Fits fits) {
  Status status = Done{};
  visitElements(tensor, [&](std::size_t index, auto element) {
    if (fits(element)) {
      out[index] = static_cast<Target>(element);
    } else if (status) {
      status = Failure{"Element " + std::to_string(index) + " is " + elementText(element) + ", which " + target +
                       " cannot hold exactly."};
    }
  });
  return status;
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

bool haveSameOrder(Shape one, Shape other) {
  std::erase(one, 1);
  std::erase(other, 1);
  return one == other || one.size() <= 1 || other.size() <= 1;
}

std::string describeShape(const Shape& shape) {
  std::string text;
  for (const std::int64_t extent : shape) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "[" + text + "]";
}

std::size_t elementSize(ElementType type) {
  switch (type) {
    case ElementType::UInt8:
    case ElementType::Int8:
    case ElementType::Bool:
      return 1;
    case ElementType::Int16:
    case ElementType::UInt16:
    case ElementType::Float16:
      return 2;
    case ElementType::Float32:
    case ElementType::Int32:
    case ElementType::UInt32:
      return 4;
    case ElementType::Int64:
    case ElementType::Float64:
    case ElementType::UInt64:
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
  visitElements(tensor, [out](std::size_t index, auto element) { out[index] = static_cast<float>(element); });
}

Status toIntegers(const TensorView& tensor, std::span<std::int64_t> out) {
  return convertExactly(tensor, out, "a 64-bit integer", [](auto element) { return fitsInteger(element); });
}

Status toDoubles(const TensorView& tensor, std::span<double> out) {
  return convertExactly(tensor, out, "a double", [](auto element) { return fitsDouble(element); });
}

}  // namespace tfue
