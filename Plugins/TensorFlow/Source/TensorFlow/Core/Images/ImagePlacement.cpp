#include "Core/Images/ImagePlacement.h"

#include <cmath>
#include <string>

#include "Core/Values/Floats.h"

namespace tfue {
namespace {

ImageRect wholeRectOf(ImageSize size) {
  return {0, 0, static_cast<double>(size.width), static_cast<double>(size.height)};
}

ImageRect centredIn(const ImageRect& outer, double width, double height) {
  return {outer.x + (outer.width - width) / 2, outer.y + (outer.height - height) / 2, width, height};
}

bool liesWithin(const ImageRect& rect, ImageSize size) {
  constexpr double kRounding = 1e-6;
  const ImageRect whole = wholeRectOf(size);
  return isFinite(rect.x + rect.y + rect.width + rect.height) && rect.x > -kRounding && rect.y > -kRounding &&
         rect.width > 0 && rect.height > 0 && rect.x + rect.width < whole.width + kRounding &&
         rect.y + rect.height < whole.height + kRounding;
}

Result<ImageSize> sizeAskedFor(const ImageRect& source, const ImageFraming& framing) {
  const auto side = [](double length) { return std::fmax(std::round(length), 1); };
  double width = side(source.width), height = side(source.height);
  if (framing.width != 0 || framing.height != 0) {
    const double aspect = source.width / source.height;
    width = framing.width != 0 ? framing.width : side(framing.height * aspect);
    height = framing.height != 0 ? framing.height : side(framing.width / aspect);
    if (std::fmin(width, height) < 1 || std::fmax(width, height) > kMaxTextureSide) {
      return Failure{"An image cannot be resized to " + std::to_string(framing.width) + "x" +
                     std::to_string(framing.height) + ": each side is 1 to " + std::to_string(kMaxTextureSide) +
                     " pixels, or 0 to follow the other."};
    }
  }
  return ImageSize{static_cast<std::size_t>(width), static_cast<std::size_t>(height)};
}

}  // namespace

Result<ImagePlacement> place(ImageSize picture, const ImageFraming& framing) {
  ImageRect source = framing.region == ImageRect() ? wholeRectOf(picture) : framing.region;
  if (!liesWithin(source, picture)) {
    return Failure{"The region of " + numberText(source.width) + "x" + numberText(source.height) + " at (" +
                   numberText(source.x) + ", " + numberText(source.y) + ") does not lie within the picture of " +
                   std::to_string(picture.width) + "x" + std::to_string(picture.height) + "."};
  }
  if (!isFinite(framing.cropShare) || framing.cropShare <= 0 || framing.cropShare > 1) {
    return Failure{"The crop share is above 0 and at most 1, and not " + numberText(framing.cropShare) + "."};
  }
  source = centredIn(source, source.width * framing.cropShare, source.height * framing.cropShare);
  const Result<ImageSize> size = sizeAskedFor(source, framing);
  if (!size) return size.failure();

  ImageRect target = wholeRectOf(*size);
  const double across = target.width / source.width, down = target.height / source.height;
  if (framing.fit == ImageFit::Crop) {
    const double scale = std::fmax(across, down);
    source = centredIn(source, target.width / scale, target.height / scale);
  } else if (framing.fit == ImageFit::Letterbox) {
    const double scale = std::fmin(across, down);
    target = centredIn(target, std::fmax(std::round(source.width * scale), 1),
                       std::fmax(std::round(source.height * scale), 1));
    target.x = std::floor(target.x);
    target.y = std::floor(target.y);
  }
  return ImagePlacement{picture, *size, source, target};
}

Status validate(const ImagePlacement& placement) {
  if (liesWithin(placement.source, placement.picture) && liesWithin(placement.target, placement.tensor)) return Done{};
  return Failure{"The placement is empty. It has to say where the picture lay in the model's input."};
}

}  // namespace tfue
