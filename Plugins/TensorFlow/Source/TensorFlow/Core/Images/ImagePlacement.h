#pragma once

#include "Core/Images/FloatPixels.h"

namespace tfue {

/// A rectangle in pixels, from the top left corner of the top left pixel.
struct ImageRect {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  bool operator==(const ImageRect&) const = default;
};

/// How a picture comes to a size of other proportions.
enum class ImageFit : std::uint8_t {
  Stretch,
  Crop,       ///< Fills the size, and loses what stands out on both sides.
  Letterbox,  ///< Shows it all, in the middle, between two bars.
};

/// Which part of a picture makes a tensor, and at what size.
struct ImageFraming {
  int width = 0;  ///< 0 keeps the proportions or, if both are 0, the size.
  int height = 0;
  ImageFit fit = ImageFit::Stretch;
  ImageRect region;      ///< Of the picture. With no size, all of it.
  double cropShare = 1;  ///< How much of each side is kept, around the middle. ImageNet's models keep 0.875.
};

/// Where a picture lies in the tensor that was made from it.
struct ImagePlacement {
  ImageSize picture;
  ImageSize tensor;
  ImageRect source;  ///< In the picture.
  ImageRect target;  ///< In the tensor, in whole pixels. Bars lie around it.

  /// From the tensor's pixels to the picture's.
  double toPictureX(double x) const { return source.x + (x - target.x) * source.width / target.width; }
  double toPictureY(double y) const { return source.y + (y - target.y) * source.height / target.height; }

  /// From the picture's pixels to the tensor's.
  double toTensorX(double x) const { return target.x + (x - source.x) * target.width / source.width; }
  double toTensorY(double y) const { return target.y + (y - source.y) * target.height / source.height; }
};

/// Fails on an invalid size, and on a region that leaves the picture.
Result<ImagePlacement> place(ImageSize picture, const ImageFraming& framing);

/// Fails on one that `place` did not make, such as a Blueprint's unconnected pin.
Status validate(const ImagePlacement& placement);

}  // namespace tfue
