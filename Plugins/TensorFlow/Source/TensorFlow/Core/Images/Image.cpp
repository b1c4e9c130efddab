#include "Core/Images/Image.h"

#include <array>
#include <cmath>
#include <cstring>

#include "Core/Images/PixelWords.h"

namespace tfue {
namespace {

/// The source pixels, from `first`, that make one pixel of a resized row or column.
struct Taps {
  std::size_t first = 0;
  std::vector<float> weights;
};

std::vector<Taps> resizeTaps(std::size_t from, double start, double length, std::size_t to) {
  const double step = length / static_cast<double>(to), radius = std::fmax(step, 1.0);
  std::vector<Taps> all(to);
  for (std::size_t index = 0; index < to; ++index) {
    const double centre = start + (static_cast<double>(index) + 0.5) * step - 0.5;
    Taps& taps = all[index];
    taps.first = static_cast<std::size_t>(std::fmax(std::floor(centre - radius) + 1, 0.0));
    float sum = 0;
    for (std::size_t at = taps.first; at < from && static_cast<double>(at) < centre + radius; ++at) {
      sum += taps.weights.emplace_back(static_cast<float>(1 - std::fabs(static_cast<double>(at) - centre) / radius));
    }
    for (float& weight : taps.weights) weight /= sum;
  }
  return all;
}

/// `row` starts at the source's pixel `left`.
template <std::size_t kDepth>
void resizeRow(const float* row, std::size_t left, const std::vector<Taps>& columns, std::uint8_t* out) {
  for (const Taps& taps : columns) {
    std::array<float, kDepth> sums;
    sums.fill(0.5f);
    const float* levels = row + (taps.first - left) * kDepth;
    for (const float weight : taps.weights) {
      for (float& sum : sums) sum += weight * *levels++;
    }
    for (const float sum : sums) *out++ = static_cast<std::uint8_t>(sum);
  }
}

using HalfFloatTable = std::array<std::uint8_t, 1 << 16>;

HalfFloatTable bytesOfHalfFloats(bool isColour) {
  HalfFloatTable table{};  // Negative values and NaN stay 0.
  for (int bits = 0; bits <= 0x7C00; ++bits) {
    const int exponent = bits >> 10, fraction = bits & 0x3FF;
    double value = std::fmin(exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25), 1);
    if (isColour) value = value <= 0.0031308 ? 12.92 * value : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
    table[static_cast<std::size_t>(bits)] = static_cast<std::uint8_t>(value * 255 + 0.5);
  }
  return table;
}

}  // namespace

Image copyOf(const ImageView& image) {
  Image copy{image.format, image.width, image.height};
  const std::size_t rowSize = image.width * image.pixelSize();
  copy.bytes.reserve(rowSize * image.height);
  for (std::size_t y = 0; y < image.height; ++y)
    copy.bytes.insert(copy.bytes.end(), image.row(y), image.row(y) + rowSize);
  return copy;
}

Image resize(const ImageView& image, std::size_t width, std::size_t height) {
  const ImageRect source{0, 0, static_cast<double>(image.width), static_cast<double>(image.height)};
  const ImageRect target{0, 0, static_cast<double>(width), static_cast<double>(height)};
  return resize(image, {{image.width, image.height}, {width, height}, source, target}, 0);
}

Image resize(const ImageView& image, const ImagePlacement& placement, std::uint8_t barLevel) {
  const std::size_t depth = image.pixelSize(), width = placement.tensor.width, height = placement.tensor.height;
  Image resized{image.format, width, height, std::vector<std::uint8_t>(width * height * depth, barLevel)};
  if (depth == 4)
    writePixels(resized.bytes.data(), width * height, [=](std::size_t) { return kOpaque | 0x010101U * barLevel; });

  const ImageRect &source = placement.source, &target = placement.target;
  const std::vector<Taps> columns =
      resizeTaps(image.width, source.x, source.width, static_cast<std::size_t>(target.width));
  const std::size_t left = columns.front().first, right = columns.back().first + columns.back().weights.size();
  std::size_t first = static_cast<std::size_t>(target.y) * width + static_cast<std::size_t>(target.x);
  std::vector<float> row;
  for (const Taps& rows : resizeTaps(image.height, source.y, source.height, static_cast<std::size_t>(target.height))) {
    row.assign((right - left) * depth, 0.0f);
    for (std::size_t tap = 0; tap < rows.weights.size(); ++tap) {
      const std::uint8_t* levels = image.row(rows.first + tap) + left * depth;
      const float weight = rows.weights[tap];
      for (float& sum : row) sum += weight * *levels++;
    }
    (depth == 4 ? resizeRow<4> : resizeRow<1>)(row.data(), left, columns, &resized.bytes[first * depth]);
    first += width;
  }
  return resized;
}

Image fromHalfFloats(const void* pixels, std::size_t width, std::size_t height, std::size_t rowPitch) {
  static const HalfFloatTable colour = bytesOfHalfFloats(true), alpha = bytesOfHalfFloats(false);
  Image image{PixelFormat::Rgba8, width, height, std::vector<std::uint8_t>(4 * width * height)};
  std::uint8_t* target = image.bytes.data();
  for (std::size_t y = 0; y < height; ++y) {
    for (std::size_t x = 0; x < width; ++x) {
      std::uint16_t halves[4];
      std::memcpy(halves, static_cast<const std::byte*>(pixels) + (y * rowPitch + x) * sizeof halves, sizeof halves);
      for (std::size_t channel = 0; channel < 4; ++channel) *target++ = (channel < 3 ? colour : alpha)[halves[channel]];
    }
  }
  return image;
}

}  // namespace tfue
