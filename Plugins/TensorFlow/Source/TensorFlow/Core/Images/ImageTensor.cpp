#include "Core/Images/ImageTensor.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <string>

#include "Core/Images/FloatPixels.h"
#include "Core/Images/PixelWords.h"
#include "Core/Images/ShuffledPixels.h"
#include "Core/Values/Floats.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

constexpr std::size_t kAlpha = 3;

/// Which of red, green, blue and alpha a tensor's channel holds. It is its own inverse.
std::size_t colourOf(std::size_t channel, bool isReversed) {
  return isReversed && channel != kAlpha ? 2 - channel : channel;
}

bool isReversed(ImageChannels channels) {
  return channels == ImageChannels::Bgr || channels == ImageChannels::Bgra;
}

/// A level of 0 to 1 becomes (level - mean) / deviation.
struct Normalisation {
  double mean = 0, deviation = 1;
};

Normalisation normalisationOf(const ImageTensorOptions& options, std::size_t colour, bool isGrey) {
  const ImageRange range = options.range;
  if (range == ImageRange::Custom) {
    const std::size_t own = isGrey ? 0 : colour;
    return own == kAlpha ? Normalisation() : Normalisation{options.mean[own], options.deviation[own]};
  }
  constexpr Normalisation kImageNet[] = {{0.485, 0.229}, {0.456, 0.224}, {0.406, 0.225}, {0, 1}};
  if (range == ImageRange::ImageNet) return isGrey ? Normalisation{0.449, 0.226} : kImageNet[colour];
  if (range == ImageRange::MinusOneToOne) return {0.5, 0.5};
  return {0, range == ImageRange::ZeroToOne ? 1 : 1 / 255.0};
}

/// What each level of a colour becomes. Grey's levels are the sums of red, green and blue.
template <typename Value>
std::vector<Value> valuesOfLevels(const ImageTensorOptions& options, std::size_t colour) {
  const bool isGrey = options.channels == ImageChannels::Grey, isInverted = options.invert && colour != kAlpha;
  const std::size_t top = isGrey ? 3 * 255 : 255;
  const auto [mean, deviation] = normalisationOf(options, colour, isGrey);
  const auto offset = static_cast<float>(static_cast<double>(top) * (isInverted ? 1 - mean : mean));
  const auto divisor = static_cast<float>(static_cast<double>(top) * (isInverted ? -deviation : deviation));
  const float rounding = std::is_integral_v<Value> ? 0.5f : 0.0f;  // Adding zero turns -0 into 0.
  std::vector<Value> values(top + 1);
  for (int level = 0; Value& value : values) {
    value = static_cast<Value>((static_cast<float>(level++) - offset) / divisor + rounding);
  }
  return values;
}

template <typename Value>
void put(std::byte* values, std::size_t index, Value value) {
  std::memcpy(values + sizeof value * index, &value, sizeof value);
}

template <typename Value>
void writeGrey(const ImageView& image, const ImageTensorOptions& options, std::byte* out) {
  const std::vector<Value> values = valuesOfLevels<Value>(options, 0);
  const Value* const table = values.data();
  std::vector<std::uint16_t> sums(image.width);
  for (std::size_t y = 0, index = 0; y < image.height; ++y) {
    toGreyIndices(image.rowView(y), sums);
    for (const std::size_t sum : sums) put(out, index++, table[sum]);
  }
}

/// Swaps red and blue by reversing the word, which is one instruction.
template <bool kIsSwapped>
std::uint32_t orderedPixel(const std::uint8_t* pixels, std::size_t index) {
  const std::uint32_t pixel = readPixel(pixels, index);
  if (!kIsSwapped) return pixel;
  return std::rotr(pixel >> 24 | (pixel >> 8 & 0xFF00) | (pixel << 8 & 0xFF0000) | pixel << 24, 8);
}

template <std::size_t kCount, bool kIsSwapped>
void writeBytes(const ImageView& image, bool invert, std::size_t first, std::byte* out) {
  const std::uint32_t flip = invert ? ~kOpaque : 0;
  for (std::size_t y = 0, width = image.width; y < image.height; ++y, out += kCount * width) {
    const auto write = [=, source = image.row(y)](std::size_t x, std::size_t size) {
      const std::uint32_t pixel = (orderedPixel<kIsSwapped>(source, x) ^ flip) >> (kCount == 1 ? 8 * first : 0);
      std::memcpy(out + kCount * x, &pixel, size);
    };
    std::size_t x = kCount == 3 && !invert ? shuffleToThreeBytes(image.row(y), width, kIsSwapped, out) : 0;
    // A whole word is quicker to write than three bytes, and the next pixel covers the fourth.
    for (; kCount == 3 && x + 4 < width; x += 4) {
      for (std::size_t step = 0; step < 4; ++step) write(x + step, 4);
    }
    for (; x < width; ++x) write(x, kCount);
  }
}

template <std::size_t kCount, bool kIsSwapped>
void writeFloats(const ImageView& image, const ImageTensorOptions& options, std::size_t first, std::byte* out) {
  std::array<std::array<float, 256>, kCount> values;
  for (std::size_t channel = 0; channel < kCount; ++channel) {
    const std::size_t colour = colourOf(first + channel, isReversed(options.channels));
    ranges::copy(valuesOfLevels<float>(options, colour), values[channel].begin());
  }
  for (std::size_t y = 0, width = image.width; y < image.height; ++y, out += kCount * width * sizeof(float)) {
    const std::uint8_t* const source = image.row(y);
    for (std::size_t x = 0; x < width; ++x) {
      for (std::size_t channel = 0; channel < kCount; ++channel) {
        const std::uint8_t level = source[4 * x + colourOf(kCount == 1 ? first : channel, kIsSwapped)];
        put(out, kCount * x + channel, values[channel][level]);
      }
    }
  }
}

/// Writes `kCount` channels, from `first` on, of an image with four bytes to a pixel.
template <std::size_t kCount>
void writeColours(const ImageView& image, const ImageTensorOptions& options, std::size_t first, std::byte* out) {
  const bool isSwapped = isReversed(options.channels) != (image.format == PixelFormat::Bgra8);
  if (options.range == ImageRange::Bytes) {
    if (isSwapped) return writeBytes<kCount, true>(image, options.invert, first, out);
    return writeBytes<kCount, false>(image, options.invert, first, out);
  }
  if (isSwapped) return writeFloats<kCount, true>(image, options, first, out);
  writeFloats<kCount, false>(image, options, first, out);
}

Image widened(const ImageView& grey) {
  Image image{PixelFormat::Rgba8, grey.width, grey.height, std::vector<std::uint8_t>(4 * grey.width * grey.height)};
  toBytes(grey, image.format, false, image.bytes);
  return image;
}

std::size_t countOf(ImageChannels channels) {
  if (channels == ImageChannels::Grey) return 1;
  return channels == ImageChannels::Rgba || channels == ImageChannels::Bgra ? 4 : 3;
}

void writeTensor(const ImageView& image, const ImageTensorOptions& options, std::span<std::byte> out) {
  const std::size_t channels = countOf(options.channels);
  const bool wantsBytes = options.range == ImageRange::Bytes;
  if (channels == 1 && wantsBytes) return writeGrey<std::uint8_t>(image, options, out.data());
  if (channels == 1) return writeGrey<float>(image, options, out.data());
  if (image.format == PixelFormat::Grey8) return writeTensor(widened(image).view(), options, out);
  if (options.channelsFirst) {
    for (std::size_t first = 0; first < channels; ++first) {
      writeColours<1>(image, options, first, &out[first * (out.size() / channels)]);
    }
  } else if (channels == 3) {
    writeColours<3>(image, options, 0, out.data());
  } else if (wantsBytes && !options.invert) {  // Whole pixels vectorise, which reversing a word does not.
    const PixelFormat order = isReversed(options.channels) ? PixelFormat::Bgra8 : PixelFormat::Rgba8;
    toBytes(image, order, false, {reinterpret_cast<std::uint8_t*>(out.data()), out.size()});
  } else {
    writeColours<4>(image, options, 0, out.data());
  }
}

Status validateNormalisation(const ImageTensorOptions& options) {
  const std::size_t used = options.range != ImageRange::Custom ? 0 : options.channels == ImageChannels::Grey ? 1 : 3;
  for (std::size_t colour = 0; colour < used; ++colour) {
    if (!isFinite(options.mean[colour] + options.deviation[colour]) || options.deviation[colour] <= 0) {
      return Failure{"Each mean has to be a finite number, and each deviation one above 0."};
    }
    if (options.mean[colour] > 1) {
      return Failure{"The mean is on a scale of 0 to 1, and not " + numberText(options.mean[colour]) +
                     ". Divide a mean and a deviation for 0 to 255 by 255."};
    }
  }
  return Done{};
}

}  // namespace

Result<ImagePlacement> placementOf(ImageSize picture, const ImageTensorOptions& options) {
  return place(picture, {options.width, options.height, options.fit, options.region, options.cropShare});
}

Result<TensorRecipe> toTensor(const ImageView& image, const ImageTensorOptions& options) {
  if (const Status valid = validate(image); !valid) return valid.failure();
  if (const Status valid = validateNormalisation(options); !valid) return valid.failure();
  const Result<ImagePlacement> placed = placementOf({image.width, image.height}, options);
  if (!placed) return placed.failure();
  const ImagePlacement placement = *placed;
  const ImageSize size = placement.tensor;
  const std::size_t channels = countOf(options.channels);
  const ElementType type = options.range == ImageRange::Bytes ? ElementType::UInt8 : ElementType::Float32;
  Shape shape{static_cast<std::int64_t>(size.height), static_cast<std::int64_t>(size.width)};
  shape.insert(options.channelsFirst ? shape.begin() : shape.end(), static_cast<std::int64_t>(channels));
  if (options.addBatch) shape.insert(shape.begin(), 1);
  const auto write = [=](std::span<std::byte> out) {
    const bool isUnchanged =
        size.width == image.width && size.height == image.height && placement.source == placement.target;
    if (isUnchanged) return writeTensor(image, options, out);
    writeTensor(resize(image, placement, options.barLevel).view(), options, out);
  };
  return TensorRecipe(type, std::move(shape), size.width * size.height * channels * elementSize(type), write);
}

Result<Image> toImage(std::span<const float> values, Shape shape, const ImageTensorOptions& options) {
  const Status valid = validate(TensorView{ElementType::Float32, shape, std::as_bytes(values)});
  if (!valid) return valid.failure();
  const auto channelsAt = [&] { return options.channelsFirst ? shape.begin() : shape.end() - 1; };
  // [1, height, width] with the channels last is one grey image in a batch.
  while (shape.size() > 2 && shape[0] == 1 && (shape.size() > 3 || *channelsAt() > 4)) shape.erase(shape.begin());
  std::size_t channels = 1;
  if (shape.size() == 3) {
    channels = static_cast<std::size_t>(*channelsAt());
    shape.erase(channelsAt());
  }
  if (shape.size() != 2 || (channels != 1 && channels != 3 && channels != 4)) {
    return Failure{std::string("The tensor is no image: it needs the shape [height, width] or ") +
                   (options.channelsFirst ? "[channels, height, width]" : "[height, width, channels]") +
                   ", with 1, 3 or 4 channels."};
  }
  const Result<ImageSize> size =
      imageSizeOf(values.size(), channels, static_cast<double>(shape[1]), static_cast<double>(shape[0]));
  if (!size) return size.failure();

  const std::size_t width = size->width, step = options.channelsFirst ? 1 : channels;
  Image image{PixelFormat::Bgra8, width, size->height, std::vector<std::uint8_t>(4 * width * size->height)};
  std::vector<float> row(4 * width, 1.0f);
  for (std::size_t y = 0; y < image.height; ++y) {
    for (std::size_t colour = 0; colour < (channels == 4 ? 4u : 3u); ++colour) {
      const std::size_t channel = channels == 1 ? 0 : colourOf(colour, isReversed(options.channels));
      const float* source =
          values.data() + y * width * step + channel * (options.channelsFirst ? width * image.height : 1);
      const auto [mean, deviation] = normalisationOf(options, colour, channels == 1);
      for (std::size_t x = 0; x < width; ++x)
        row[4 * x + colour] = static_cast<float>(source[x * step] * deviation + mean);
    }
    fromRgbaFloats(row, std::span(image.bytes).subspan(4 * y * width));
  }
  return image;
}

}  // namespace tfue
