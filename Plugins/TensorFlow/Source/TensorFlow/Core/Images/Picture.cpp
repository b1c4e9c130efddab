#include "Core/Images/Picture.h"

#include <array>
#include <bit>
#include <cmath>
#include <string>

#include "Core/Images/PixelWords.h"
#include "Core/Images/Pixels.h"

namespace tfue {
namespace {

using HalfOfLevel = std::array<std::uint16_t, 256>;

HalfOfLevel halvesOfLevels(bool isColour) {
  HalfOfLevel halves{};
  for (std::size_t level = 1; level < halves.size(); ++level) {
    float value = static_cast<float>(level) / 255.0f;
    if (isColour) value = value <= 0.04045f ? value / 12.92f : std::pow((value + 0.055f) / 1.055f, 2.4f);
    // Even the darkest level is a normal half, so it is enough to round the fraction and shift the exponent.
    halves[level] = static_cast<std::uint16_t>(((std::bit_cast<std::uint32_t>(value) + 0x1000) >> 13) - (112U << 10));
  }
  return halves;
}

void writeHalves(const std::uint8_t* levels, std::size_t channels, std::span<std::uint8_t> out) {
  static const HalfOfLevel colour = halvesOfLevels(true), alpha = halvesOfLevels(false);
  const std::size_t step = channels == 1 ? 0 : 1;
  for (std::size_t at = 0; at < out.size(); at += 8, levels += channels) {
    const std::uint16_t halves[] = {colour[levels[0]], colour[levels[step]], colour[levels[2 * step]],
                                    channels == 4 ? alpha[levels[3]] : alpha.back()};
    std::memcpy(&out[at], halves, sizeof halves);
  }
}

void writeRgb(const std::uint8_t* levels, SurfaceFormat format, std::span<std::uint8_t> out) {
  const std::uint32_t redShift = format == SurfaceFormat::Bgra8 ? 16 : 0;
  writePixels(out.data(), out.size() / 4, [=](std::size_t index) {
    const std::uint32_t red = levels[3 * index], green = levels[3 * index + 1], blue = levels[3 * index + 2];
    return red << redShift | green << 8 | blue << (16 - redShift) | kOpaque;
  });
}

}  // namespace

std::size_t Surface::pitch() const {
  if (format == SurfaceFormat::Grey8) return width;
  return width * (format == SurfaceFormat::HalfRgba ? 8 : 4);
}

Status validateFit(const TensorView& picture, const Surface& surface) {
  const auto height = static_cast<std::size_t>(picture.shape[0]), width = static_cast<std::size_t>(picture.shape[1]);
  if (width != surface.width || height != surface.height) {
    return Failure{"the picture is " + std::to_string(width) + "x" + std::to_string(height) + ", but the texture is " +
                   std::to_string(surface.width) + "x" + std::to_string(surface.height) + "."};
  }
  if (surface.format == SurfaceFormat::Grey8 && picture.shape[2] != 1) {
    return Failure{"the picture has colour, but the texture has one channel."};
  }
  return Done{};
}

void writePicture(const TensorView& picture, SurfaceFormat format, std::span<std::uint8_t> out) {
  const std::span levels(reinterpret_cast<const std::uint8_t*>(picture.bytes.data()), picture.bytes.size());
  const auto channels = static_cast<std::size_t>(picture.shape[2]);
  if (format == SurfaceFormat::HalfRgba) {
    writeHalves(levels.data(), channels, out);
  } else if (format == SurfaceFormat::Grey8) {
    std::memcpy(out.data(), levels.data(), levels.size());
  } else if (channels == 3) {
    writeRgb(levels.data(), format, out);
  } else {
    const ImageView row{channels == 1 ? PixelFormat::Grey8 : PixelFormat::Rgba8, levels.size() / channels, 1, levels};
    toBytes(row, format == SurfaceFormat::Bgra8 ? PixelFormat::Bgra8 : PixelFormat::Rgba8, false, out);
  }
}

}  // namespace tfue
