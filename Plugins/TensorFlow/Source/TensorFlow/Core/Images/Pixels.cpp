#include "Core/Images/Pixels.h"

#include <algorithm>
#include <string>

#include "Core/Images/PixelWords.h"

namespace tfue {
namespace {

float greyOf(int sum, bool invert) {
  const float grey = static_cast<float>(sum) / (3.0f * 255.0f);
  return invert ? 1.0f - grey : grey;
}

template <typename Value, typename Convert>
void convertChannelSums(const ImageView& image, std::span<Value> out, Convert convert) {
  const std::size_t width = image.width;
  for (std::size_t row = 0; row < image.height; ++row) {
    const std::uint8_t* source = image.row(row);
    Value* target = out.data() + row * width;
    if (image.format == PixelFormat::Grey8) {
      for (std::size_t x = 0; x < width; ++x) target[x] = convert(3 * source[x]);
      continue;
    }
    for (std::size_t x = 0; x < width; ++x) {
      const std::uint32_t pixel = readPixel(source, x);
      target[x] = convert(static_cast<int>((pixel & 0xFF) + (pixel >> 8 & 0xFF) + (pixel >> 16 & 0xFF)));
    }
  }
}

}  // namespace

Status validate(const ImageView& image) {
  constexpr std::size_t kMaxSide = 1 << 16;
  const std::string size = std::to_string(image.width) + "x" + std::to_string(image.height);
  if (image.width == 0 || image.height == 0 || image.width > kMaxSide || image.height > kMaxSide) {
    return Failure{"An image cannot be " + size + ": each side is 1 to " + std::to_string(kMaxSide) + " pixels."};
  }
  const std::size_t pitch = image.pitch(), rowSize = image.width * image.pixelSize();
  const std::size_t needed = (image.height - 1) * pitch + rowSize;
  if (pitch < rowSize || image.bytes.size() < needed) {
    return Failure{"A " + size + " image does not fit in its " + std::to_string(image.bytes.size()) + " bytes."};
  }
  return Done{};
}

void toGreyFloats(const ImageView& image, bool invert, std::span<float> out) {
  if (invert) {
    convertChannelSums(image, out, [](int sum) { return greyOf(sum, true); });
  } else {
    convertChannelSums(image, out, [](int sum) { return greyOf(sum, false); });
  }
}

void toRgbaFloats(const ImageView& image, std::span<float> out) {
  std::vector<std::uint8_t> bytes(4 * image.width);
  for (std::size_t row = 0; row < image.height; ++row) {
    toBytes(image.rowView(row), PixelFormat::Rgba8, false, bytes);
    std::transform(bytes.begin(), bytes.end(), &out[row * bytes.size()], [](float level) { return level / 255.0f; });
  }
}

void toBytes(const ImageView& image, PixelFormat order, bool makeOpaque, std::span<std::uint8_t> out) {
  const std::uint32_t alpha = makeOpaque ? kOpaque : 0, swap = image.format == order ? 0 : 16;
  for (std::size_t row = 0; row < image.height; ++row) {
    const std::uint8_t* source = image.row(row);
    std::uint8_t* target = &out[4 * row * image.width];
    if (image.format == PixelFormat::Grey8) {
      writePixels(target, image.width, [source](std::size_t x) { return source[x] * 0x010101u | kOpaque; });
      continue;
    }
    writePixels(target, image.width, [=](std::size_t x) {
      const std::uint32_t pixel = readPixel(source, x), outer = pixel & 0x00FF00FF;
      return outer << swap | outer >> swap | (pixel & 0xFF00FF00) | alpha;
    });
  }
}

void toGreyIndices(const ImageView& image, std::span<std::uint16_t> out) {
  convertChannelSums(image, out, [](int sum) { return static_cast<std::uint16_t>(sum); });
}

std::vector<float> greyPalette(bool invert) {
  std::vector<float> palette;
  for (int sum = 0; sum <= 3 * 255; ++sum) palette.push_back(greyOf(sum, invert));
  return palette;
}

}  // namespace tfue
