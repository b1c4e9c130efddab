#pragma once

#include "Core/Images/Pixels.h"

// From floats of 0 to 1 to pixels. Values are clamped and rounded, and NaN is 0.

namespace tfue {

/// The largest side of a texture that every engine platform can make.
inline constexpr std::size_t kMaxTextureSide = 16384;

struct ImageSize {
  std::size_t width = 0;
  std::size_t height = 0;
};

/// The size of an image of `count` values. Sides are truncated, and (0, 0) asks for a square. Fails unless the values
/// fill it exactly.
Result<ImageSize> imageSizeOf(std::size_t count, std::size_t valuesAPixel, double width, double height);

/// One value a pixel, to opaque B, G, R, A.
void fromGreyFloats(std::span<const float> values, std::span<std::uint8_t> out);

/// R, G, B, A to B, G, R, A.
void fromRgbaFloats(std::span<const float> values, std::span<std::uint8_t> out);

/// One minus each value, not clamped.
void invertFloats(std::span<const float> values, std::span<float> out);

void scaleBytes(std::span<const std::uint8_t> bytes, float scale, std::span<float> out);

}  // namespace tfue
