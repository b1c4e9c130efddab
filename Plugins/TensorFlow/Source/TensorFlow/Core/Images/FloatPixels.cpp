#include "Core/Images/FloatPixels.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>

#include "Core/Images/PixelWords.h"
#include "Core/Values/Floats.h"

namespace tfue {
namespace {

/// Without a branch, so that loops over it vectorise.
std::uint32_t byteOf(float value) {
  constexpr std::int32_t kOne = 0x3F800000, kInfinity = 0x7F800000;
  const auto bits = std::bit_cast<std::int32_t>(value);
  const std::int32_t isKept = -static_cast<std::int32_t>((bits > 0) & (bits <= kInfinity));
  const auto clamped = std::bit_cast<float>((bits < kOne ? bits : kOne) & isKept);
  return static_cast<std::uint32_t>(static_cast<std::int32_t>(clamped * 255.0f + 0.5f));
}

}  // namespace

Result<ImageSize> imageSizeOf(std::size_t count, std::size_t valuesAPixel, double width, double height) {
  const std::string given =
      "There are " + std::to_string(count) + " values, at " + std::to_string(valuesAPixel) + " a pixel, ";
  const bool isSquare = isFinite(width + height) && width == 0 && height == 0;
  if (isSquare) width = height = std::sqrt(static_cast<double>(count / valuesAPixel));
  const auto isSide = [](double side) { return isFinite(side) && side >= 1 && side < kMaxTextureSide + 1; };
  if (!isSide(width) || !isSide(height)) {
    return Failure{given + "and each side of a texture must be 1 to " + std::to_string(kMaxTextureSide) + " pixels."};
  }
  const ImageSize size{static_cast<std::size_t>(width), static_cast<std::size_t>(height)};
  const std::size_t needed = size.width * size.height * valuesAPixel;
  if (needed == count) return size;
  if (isSquare) return Failure{given + "which make no square. Give the size."};
  return Failure{given + "but " + std::to_string(size.width) + "x" + std::to_string(size.height) + " needs " +
                 std::to_string(needed) + "."};
}

void fromGreyFloats(std::span<const float> values, std::span<std::uint8_t> out) {
  writePixels(out.data(), values.size(), [values](std::size_t index) {
    const std::uint32_t grey = byteOf(values[index]);
    return grey | grey << 8 | grey << 16 | kOpaque;
  });
}

void fromRgbaFloats(std::span<const float> values, std::span<std::uint8_t> out) {
  writePixels(out.data(), values.size() / 4, [values](std::size_t index) {
    const float* pixel = values.data() + 4 * index;
    return byteOf(pixel[2]) | byteOf(pixel[1]) << 8 | byteOf(pixel[0]) << 16 | byteOf(pixel[3]) << 24;
  });
}

void invertFloats(std::span<const float> values, std::span<float> out) {
  std::transform(values.begin(), values.end(), out.begin(), [](float value) { return 1.0f - value; });
}

void scaleBytes(std::span<const std::uint8_t> bytes, float scale, std::span<float> out) {
  std::transform(bytes.begin(), bytes.end(), out.begin(), [scale](float value) { return value * scale; });
}

}  // namespace tfue
