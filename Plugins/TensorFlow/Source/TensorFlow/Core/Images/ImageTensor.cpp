#include "Core/Images/ImageTensor.h"

#include <array>
#include <cmath>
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

/// The value for each byte or, for grey, for each sum of three.
template <typename Value>
std::vector<Value> valuesOfLevels(const ImageTensorOptions& options, std::size_t colour) {
  const bool isGrey = options.channels == ImageChannels::Grey;
  const int top = isGrey ? 3 * 255 : 255;
  const auto [mean, deviation] = normalisationOf(options.range, colour, isGrey);
  std::vector<Value> values;
  for (int code = 0; code <= top; ++code) {
    const double level = static_cast<double>(options.invert && colour != kAlpha ? top - code : code) / top;
    values.push_back(static_cast<Value>((level - mean) / deviation + (sizeof(Value) == 1 ? 0.5 : 0)));
  }
  return values;
}

template <typename Value>
void fillTensor(const ImageView& image, const ImageTensorOptions& options, std::size_t channels, Value* out) {
  std::array<std::vector<Value>, 4> tables;
  for (std::size_t colour = 0; colour < channels; ++colour) tables[colour] = valuesOfLevels<Value>(options, colour);
  const std::size_t width = image.width, step = options.channelsFirst ? 1 : channels;
  std::vector<std::uint8_t> row(4 * width);
  for (std::size_t y = 0; y < image.height; ++y) {
    toBgra({image.format, width, 1, {image.row(y), width * image.pixelSize()}}, false, row);
    for (std::size_t channel = 0; channel < channels; ++channel) {
      const std::size_t colour = colourOf(channel, isReversed(options.channels));
      const Value* table = tables[colour].data();
      const std::uint8_t* source = row.data() + (channels == 1 ? 0 : colourOf(colour, true));
      Value* target = out + y * width * step + channel * (options.channelsFirst ? width * image.height : 1);
      for (std::size_t x = 0; x < width; ++x, source += 4) {
        target[x * step] = table[channels == 1 ? source[0] + source[1] + source[2] : source[0]];
      }
    }
  }
}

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
  tensor.bytes.resize(source.width * source.height * channels * elementSize(tensor.type));
  if (tensor.type == ElementType::UInt8) {
    fillTensor(source, options, channels, reinterpret_cast<std::uint8_t*>(tensor.bytes.data()));
  } else {
    fillTensor(source, options, channels, reinterpret_cast<float*>(tensor.bytes.data()));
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
