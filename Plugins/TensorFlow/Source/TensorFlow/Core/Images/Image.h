#pragma once

#include "Core/Images/ImagePlacement.h"

namespace tfue {

/// Pixels, owned, with no padding between rows.
struct Image {
  PixelFormat format = PixelFormat::Bgra8;
  std::size_t width = 0;
  std::size_t height = 0;
  std::vector<std::uint8_t> bytes;

  ImageView view() const { return {format, width, height, bytes}; }
};

/// Takes a valid image.
Image copyOf(const ImageView& image);

/// A bilinear filter that widens when it shrinks, so that every pixel counts. Takes a valid image and sides above 0.
Image resize(const ImageView& image, std::size_t width, std::size_t height);

/// Resizes the placement's source into its target. The rest is opaque, with `barLevel` in each colour.
Image resize(const ImageView& image, const ImagePlacement& placement, std::uint8_t barLevel);

/// From linear R, G, B, A in 16-bit floats, whose rows are `rowPitch` pixels apart. Colour is clamped and encoded as
/// sRGB, which is what the screen shows.
Image fromHalfFloats(const void* pixels, std::size_t width, std::size_t height, std::size_t rowPitch);

}  // namespace tfue
