#pragma once

#include "Core/Values/Tensor.h"

// A script's picture is a UInt8 tensor of height x width x channels: grey, RGB or RGBA, as the screen shows them.

namespace tfue {

/// How a texture keeps a pixel. HalfRgba is linear, in 16-bit floats.
enum class SurfaceFormat : std::uint8_t { Bgra8, Rgba8, Grey8, HalfRgba };

/// A texture's pixels, top row first, with no padding between rows.
struct Surface {
  SurfaceFormat format = SurfaceFormat::Bgra8;
  std::size_t width = 0;
  std::size_t height = 0;

  std::size_t pitch() const;
  std::size_t size() const { return pitch() * height; }
};

/// Fails, naming both sizes, unless they are the same. A grey surface takes only a grey picture.
Status validateFit(const TensorView& picture, const Surface& surface);

/// Takes a picture that fits, and `Surface::size` bytes. A picture with no alpha is opaque.
void writePicture(const TensorView& picture, SurfaceFormat format, std::span<std::uint8_t> out);

}  // namespace tfue
