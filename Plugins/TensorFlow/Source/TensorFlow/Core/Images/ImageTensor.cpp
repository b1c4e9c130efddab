#include "Core/Images/ImageTensor.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>

#include "Core/Images/FloatPixels.h"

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

Normalisation normalisationOf(ImageRange range, std::size_t colour, bool isGrey) {
  constexpr Normalisation kImageNet[] = {{0.485, 0.229}, {0.456, 0.224}, {0.406, 0.225}, {0, 1}};
  if (range == ImageRange::ImageNet) return isGrey ? Normalisation{0.449, 0.226} : kImageNet[colour];
  if (range == ImageRange::MinusOneToOne) return {0.5, 0.5};
  return {0, range == ImageRange::ZeroToOne ? 1 : 1 / 255.0};
}

/// Appends one plane of a tensor, a row at a time, so that each loop is simple enough to vectorise and stays in cache.
/// A plane is one channel if the channels come first, else all of them.
class PlaneWriter {
 public:
  PlaneWriter(const ImageTensorOptions& options, std::size_t width, std::size_t firstChannel, std::size_t channels)
      : options_(options), firstChannel_(firstChannel), channels_(channels), values_(width * channels) {
    const double top = isGrey() ? 3 * 255 : 255;
    for (std::size_t index = 0; index < values_.size(); ++index) {
      const std::size_t colour = colourOf(firstChannel + index % channels, isReversed(options.channels));
      const auto [mean, deviation] = normalisationOf(options.range, colour, isGrey());
      const bool isInverted = options.invert && colour != kAlpha;
      offsets_.push_back(static_cast<float>(top * (isInverted ? 1 - mean : mean)));
      divisors_.push_back(static_cast<float>(top * (isInverted ? -deviation : deviation)));
    }
    bytes_.resize(4 * width);
    sums_.resize(width);
  }

  void appendRow(const ImageView& row, std::vector<std::byte>& out) {
    const bool wantsBytes = options_.range == ImageRange::Bytes;
    if (isGrey()) {
      toGreyIndices(row, sums_);
      normalise(sums_.data());
    } else {
      gatherChannels(row);
      if (wantsBytes && !options_.invert) return append(bytes_.data(), out);
      normalise(bytes_.data());
    }
    if (!wantsBytes) return append(values_.data(), out);
    std::transform(values_.begin(), values_.end(), bytes_.begin(),
                   [](float value) { return static_cast<std::uint8_t>(value + 0.5f); });
    append(bytes_.data(), out);
  }

 private:
  bool isGrey() const { return options_.channels == ImageChannels::Grey; }

  /// Leaves the plane's channels at the start of `bytes_`.
  void gatherChannels(const ImageView& row) {
    toBytes(row, isReversed(options_.channels) ? PixelFormat::Bgra8 : PixelFormat::Rgba8, false, bytes_);
    std::uint8_t* const bytes = bytes_.data();
    const std::size_t width = row.width, first = firstChannel_;
    if (channels_ == 1) {
      for (std::size_t x = 0; x < width; ++x) bytes[x] = bytes[4 * x + first];
    } else if (channels_ == 3) {
      // Two pixels to a word.
      for (std::size_t x = 0; x + 1 < width; x += 2) {
        std::uint64_t pair;
        std::memcpy(&pair, bytes + 4 * x, 8);
        pair = (pair & 0xFFFFFF) | (pair >> 8 & 0xFFFFFF000000);
        std::memcpy(bytes + 3 * x, &pair, 8);
      }
      if (width % 2 != 0) std::memmove(bytes + 3 * (width - 1), bytes + 4 * (width - 1), 3);
    }
  }

  template <typename Level>
  void normalise(const Level* levels) {
    // Adding zero turns -0 into 0.
    for (std::size_t at = 0; at < values_.size(); ++at)
      values_[at] = (levels[at] - offsets_[at]) / divisors_[at] + 0.0f;
  }

  template <typename Value>
  void append(const Value* values, std::vector<std::byte>& out) const {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(values, values_.size()));
    out.insert(out.end(), bytes.begin(), bytes.end());
  }

  const ImageTensorOptions options_;
  const std::size_t firstChannel_, channels_;
  std::vector<float> values_, offsets_, divisors_;
  std::vector<std::uint8_t> bytes_;
  std::vector<std::uint16_t> sums_;
};

Result<ImageSize> sizeAskedFor(const ImageView& image, const ImageTensorOptions& options) {
  if (options.width == 0 && options.height == 0) return ImageSize{image.width, image.height};
  const double aspect = static_cast<double>(image.width) / static_cast<double>(image.height);
  const double width = options.width != 0 ? options.width : std::fmax(std::round(options.height * aspect), 1);
  const double height = options.height != 0 ? options.height : std::fmax(std::round(options.width / aspect), 1);
  if (std::fmin(width, height) >= 1 && std::fmax(width, height) <= kMaxTextureSide) {
    return ImageSize{static_cast<std::size_t>(width), static_cast<std::size_t>(height)};
  }
  return Failure{"An image cannot be resized to " + std::to_string(options.width) + "x" +
                 std::to_string(options.height) + ": each side is 1 to " + std::to_string(kMaxTextureSide) +
                 " pixels, or 0 to follow the other."};
}

}  // namespace

Result<Tensor> toTensor(const ImageView& image, const ImageTensorOptions& options) {
  if (const Status valid = validate(image); !valid) return valid.failure();
  const Result<ImageSize> size = sizeAskedFor(image, options);
  if (!size) return size.failure();
  const bool isResized = size->width != image.width || size->height != image.height;
  const Image resized = isResized ? resize(image, size->width, size->height) : Image();
  const ImageView source = isResized ? resized.view() : image;

  const bool hasAlpha = options.channels == ImageChannels::Rgba || options.channels == ImageChannels::Bgra;
  const std::size_t channels = options.channels == ImageChannels::Grey ? 1 : hasAlpha ? 4 : 3;
  Tensor tensor{options.range == ImageRange::Bytes ? ElementType::UInt8 : ElementType::Float32,
                {static_cast<std::int64_t>(source.height), static_cast<std::int64_t>(source.width)}};
  tensor.shape.insert(options.channelsFirst ? tensor.shape.begin() : tensor.shape.end(), static_cast<int>(channels));
  if (options.addBatch) tensor.shape.insert(tensor.shape.begin(), 1);
  tensor.bytes.reserve(source.width * source.height * channels * elementSize(tensor.type));
  const std::size_t channelsInPlane = options.channelsFirst ? 1 : channels;
  for (std::size_t channel = 0; channel < channels; channel += channelsInPlane) {
    PlaneWriter writer(options, source.width, channel, channelsInPlane);
    for (std::size_t y = 0; y < source.height; ++y) writer.appendRow(source.rowView(y), tensor.bytes);
  }
  return tensor;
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
      const auto [mean, deviation] = normalisationOf(options.range, colour, channels == 1);
      for (std::size_t x = 0; x < width; ++x)
        row[4 * x + colour] = static_cast<float>(source[x * step] * deviation + mean);
    }
    fromRgbaFloats(row, std::span(image.bytes).subspan(4 * y * width));
  }
  return image;
}

}  // namespace tfue
