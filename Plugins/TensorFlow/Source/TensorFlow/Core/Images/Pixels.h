#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "Core/Values/Result.h"

namespace tfue {

/// The order of a pixel's bytes in memory.
enum class PixelFormat : std::uint8_t { Bgra8, Rgba8, Grey8 };

/// Pixels that the caller owns, top row first.
struct ImageView {
  PixelFormat format = PixelFormat::Bgra8;
  std::size_t width = 0;
  std::size_t height = 0;
  std::span<const std::uint8_t> bytes;
  std::size_t rowPitch = 0;  ///< Bytes from one row to the next; 0 where rows are not padded.

  std::size_t pixelSize() const { return format == PixelFormat::Grey8 ? 1 : 4; }
  std::size_t pitch() const { return rowPitch != 0 ? rowPitch : width * pixelSize(); }
  const std::uint8_t* row(std::size_t y) const { return bytes.data() + y * pitch(); }
  ImageView rowView(std::size_t y) const { return {format, width, 1, {row(y), width * pixelSize()}}; }
};

/// Fails, naming the sizes, if the image is empty or its bytes do not cover it.
Status validate(const ImageView& image);

// The conversions take a valid image and an output of the right size: one value a pixel, or four for colour.

/// (R + G + B) / 3 / 255, or one minus that. Alpha is ignored.
void toGreyFloats(const ImageView& image, bool invert, std::span<float> out);

/// R, G, B, A, each over 255, whatever the format.
void toRgbaFloats(const ImageView& image, std::span<float> out);

/// Four bytes a pixel, in the order Bgra8 or Rgba8.
void toBytes(const ImageView& image, PixelFormat order, bool makeOpaque, std::span<std::uint8_t> out);

/// R + G + B, which is an index into `greyPalette`.
void toGreyIndices(const ImageView& image, std::span<std::uint16_t> out);

/// What `toGreyFloats` gives for each R + G + B.
std::vector<float> greyPalette(bool invert);

}  // namespace tfue
