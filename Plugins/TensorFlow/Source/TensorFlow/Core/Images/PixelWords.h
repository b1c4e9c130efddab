#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

// A pixel of four bytes as one little-endian word, which lets compilers vectorise a loop over pixels.

namespace tfue {

inline constexpr std::uint32_t kOpaque = 0xFF000000;

inline std::uint32_t readPixel(const std::uint8_t* pixels, std::size_t index) {
  std::uint32_t pixel;
  std::memcpy(&pixel, pixels + 4 * index, 4);
  return pixel;
}

template <typename PixelAt>
void writePixels(std::uint8_t* out, std::size_t count, PixelAt pixelAt) {
  for (std::size_t index = 0; index < count; ++index) {
    const std::uint32_t pixel = pixelAt(index);
    std::memcpy(out + 4 * index, &pixel, 4);
  }
}

}  // namespace tfue
