#pragma once

#include <array>

#include "Core/Images/Image.h"
#include "Core/Values/Tensor.h"

namespace tfue {

/// Grey is the mean of red, green and blue.
enum class ImageChannels : std::uint8_t { Rgb, Rgba, Bgr, Bgra, Grey };

/// What the bytes 0 to 255 become. ImageNet takes off that data set's mean and divides by its deviation. Bytes is the
/// only one that is not Float32. Custom takes the options' mean and deviation.
enum class ImageRange : std::uint8_t { ZeroToOne, MinusOneToOne, ImageNet, ZeroTo255, Bytes, Custom };

struct ImageTensorOptions {
  int width = 0;  ///< 0 keeps the image's proportions or, if both are 0, its size.
  int height = 0;
  ImageChannels channels = ImageChannels::Rgb;
  ImageRange range = ImageRange::ZeroToOne;
  bool invert = false;         ///< Of colour, not of alpha.
  bool channelsFirst = false;  ///< [channels, height, width] instead of [height, width, channels].
  bool addBatch = false;       ///< Puts a dimension of 1 in front.

  ImageFit fit = ImageFit::Stretch;  ///< This and the next two are `ImageFraming`'s.
  ImageRect region;
  double cropShare = 1;
  std::uint8_t barLevel = 114;  ///< The grey of a letterbox's bars. YOLO's models are trained with this one.

  /// Of red, green and blue, on a scale of 0 to 1, whatever the channels' order. Grey takes the first.
  std::array<double, 3> mean = {0, 0, 0};
  std::array<double, 3> deviation = {1, 1, 1};
};

/// Where `toTensor` puts a picture of this size.
Result<ImagePlacement> placementOf(ImageSize picture, const ImageTensorOptions& options);

/// Fails on an invalid image or size. The pixels must last as long as the recipe is used.
Result<TensorRecipe> toTensor(const ImageView& image, const ImageTensorOptions& options);

/// Shows what a model sees: undoes the range and the order, but not the inversion. The shape gives the size and the
/// count of channels: [height, width], or three dimensions, after any leading ones of 1.
Result<Image> toImage(std::span<const float> values, Shape shape, const ImageTensorOptions& options);

}  // namespace tfue
