#include "Core/Predictions/Masks.h"

#include <algorithm>
#include <cmath>

#include "Core/Images/PixelWords.h"
#include "Core/Predictions/Classes.h"
#include "Core/Values/Floats.h"

namespace tfue {
namespace {

struct MaskShape {
  std::size_t classes = 1;
  std::size_t height = 0;
  std::size_t width = 0;
};

bool hasClassScores(MaskLayout layout) {
  return layout == MaskLayout::ClassesFirst || layout == MaskLayout::ClassesLast;
}

Result<MaskShape> maskShapeOf(const Shape& whole, MaskLayout layout) {
  const std::size_t rank = hasClassScores(layout) ? 3 : 2;
  std::vector<std::size_t> shape;
  for (const std::int64_t extent : whole) shape.push_back(static_cast<std::size_t>(extent));
  while (shape.size() > rank && shape.front() == 1) shape.erase(shape.begin());
  if (rank == 2 && shape.size() == 3 && shape.back() == 1) shape.pop_back();
  if (layout == MaskLayout::ClassesLast && shape.size() == 3) std::rotate(shape.begin(), shape.end() - 1, shape.end());
  if (shape.size() == rank && std::count(shape.begin(), shape.end(), std::size_t{0}) == 0 &&
      (rank == 2 || shape[0] > 1)) {
    return MaskShape{rank == 3 ? shape[0] : 1, shape[rank - 2], shape[rank - 1]};
  }
  const char* needed = rank == 2                            ? "[height, width]"
                       : layout == MaskLayout::ClassesFirst ? "[classes, height, width], with two classes or more"
                                                            : "[height, width, classes], with two classes or more";
  return Failure{"This layout of a mask needs " + std::string(needed) + ", but the tensor has the shape " +
                 describeShape(whole) + "."};
}

/// How far a mask's proportions are from those of the model's input, where 0 is not at all.
double distortionOf(MaskShape shape, ImageSize tensor) {
  return std::fabs(
      std::log(static_cast<double>(shape.width * tensor.height) / static_cast<double>(shape.height * tensor.width)));
}

/// Both orders of class scores take any three dimensions, so only the proportions show that it is the other one.
Status validateOrder(const Shape& whole, MaskShape shape, MaskLayout layout, ImageSize tensor) {
  const bool isFirst = layout == MaskLayout::ClassesFirst;
  const Result<MaskShape> other = maskShapeOf(whole, isFirst ? MaskLayout::ClassesLast : MaskLayout::ClassesFirst);
  if (!hasClassScores(layout) || !other) return Done{};
  const bool fitsOnlyOther = distortionOf(shape, tensor) >= 0.2 && distortionOf(*other, tensor) <= 0.05;
  if (!fitsOnlyOther) return Done{};
  return Failure{"The mask has the shape " + describeShape(whole) +
                 ", which fits the model's input only with the classes " + (isFirst ? "last." : "first.")};
}

Result<std::vector<std::uint32_t>> classOfEachPixel(const std::vector<float>& values, MaskShape shape,
                                                    MaskLayout layout) {
  const std::size_t pixels = shape.width * shape.height;
  std::vector<std::uint32_t> classes(pixels);
  if (layout == MaskLayout::ClassIndices) {
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      const float index = values[pixel];
      if (!isClassIndex(index)) {
        return Failure{"The mask holds " + numberText(index) + ", which is no index of a class."};
      }
      classes[pixel] = static_cast<std::uint32_t>(index);
    }
    return classes;
  }
  const std::size_t classStep = layout == MaskLayout::ClassesFirst ? pixels : 1;
  const std::size_t pixelStep = layout == MaskLayout::ClassesFirst ? 1 : shape.classes;
  std::vector<float> best(pixels);
  for (std::uint32_t index = 0; index < shape.classes; ++index) {
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      const float score = values[index * classStep + pixel * pixelStep];
      if (index > 0 && score <= best[pixel]) continue;
      best[pixel] = score;
      classes[pixel] = index;
    }
  }
  return classes;
}

/// PASCAL VOC's palette deals the index's bits out to red, green and blue, from their highest bit down.
std::uint32_t colourOfClass(std::uint32_t index) {
  std::uint32_t colour = index == 0 ? 0 : kOpaque;
  for (std::uint32_t bit = 0; (index >> bit) != 0; ++bit) {
    const std::uint32_t channel = bit % 3, bitOfChannel = 7 - bit / 3;
    colour |= ((index >> bit) & 1) << (8 * channel + bitOfChannel);
  }
  return colour;
}

/// At the mask's own size: Rgba8 for the palette, and otherwise Grey8.
Result<Image> paintMask(const std::vector<float>& values, MaskShape shape, const MaskOptions& options) {
  Image image{PixelFormat::Grey8, shape.width, shape.height};
  if (options.layout == MaskLayout::Probabilities || options.layout == MaskLayout::Logits) {
    for (const float value : values) {
      const float share =
          options.layout == MaskLayout::Logits ? 1 / (1 + std::exp(-std::clamp(value, -30.0f, 30.0f))) : value;
      image.bytes.push_back(static_cast<std::uint8_t>(std::clamp(share, 0.0f, 1.0f) * 255 + 0.5f));
    }
    return image;
  }
  if (options.onlyClass < -1 ||
      (hasClassScores(options.layout) && options.onlyClass >= static_cast<int>(shape.classes))) {
    return Failure{"The mask has no class " + std::to_string(options.onlyClass) + "."};
  }
  const Result<std::vector<std::uint32_t>> classes = classOfEachPixel(values, shape, options.layout);
  if (!classes) return classes.failure();
  if (options.onlyClass >= 0) {
    const auto wanted = static_cast<std::uint32_t>(options.onlyClass);
    for (const std::uint32_t index : *classes) {
      image.bytes.push_back(index == wanted ? std::uint8_t{255} : std::uint8_t{0});
    }
    return image;
  }
  image.format = PixelFormat::Rgba8;
  image.bytes.resize(4 * classes->size());
  writePixels(image.bytes.data(), classes->size(), [&](std::size_t pixel) { return colourOfClass((*classes)[pixel]); });
  return image;
}

/// The mask's pixel under a place along one side of the tensor.
std::size_t maskIndexAt(double place, std::size_t tensorSide, std::size_t maskSide) {
  const double index = place * static_cast<double>(maskSide) / static_cast<double>(tensorSide);
  return std::min(static_cast<std::size_t>(std::fmax(index, 0)), maskSide - 1);
}

}  // namespace

Result<Image> decodeMask(const ModelValue& mask, const ImagePlacement& placement, const MaskOptions& options) {
  if (const Status valid = validate(placement); !valid) return valid.failure();
  const auto width = placement.picture.width, height = placement.picture.height;
  if (std::max(width, height) > kMaxTextureSide) return Failure{"The picture is too large for a texture."};
  const Result<std::vector<float>> values = scoresOf(mask);
  if (!values) return values.failure();
  const Result<MaskShape> shape = maskShapeOf(mask.tensor.shape, options.layout);
  if (!shape) return shape.failure();
  const Status ordered = validateOrder(mask.tensor.shape, *shape, options.layout, placement.tensor);
  if (!ordered) return ordered.failure();
  const Result<Image> painted = paintMask(*values, *shape, options);
  if (!painted) return painted;

  // The whole pixels of the picture that the model saw.
  const ImageRect& seen = placement.source;
  const double left = std::round(seen.x), top = std::round(seen.y);
  const ImageRect shown{left, top, std::round(seen.x + seen.width) - left, std::round(seen.y + seen.height) - top};
  const auto firstColumn = static_cast<std::size_t>(left), columns = static_cast<std::size_t>(shown.width);
  const auto firstRow = static_cast<std::size_t>(top), rows = static_cast<std::size_t>(shown.height);
  Image image{PixelFormat::Rgba8, width, height, std::vector<std::uint8_t>(4 * width * height)};
  if (columns == 0 || rows == 0) return image;
  const auto rowStart = [&](std::size_t y) { return &image.bytes[4 * ((firstRow + y) * width + firstColumn)]; };

  if (painted->format == PixelFormat::Grey8) {
    const double across = static_cast<double>(shape->width) / static_cast<double>(placement.tensor.width);
    const double down = static_cast<double>(shape->height) / static_cast<double>(placement.tensor.height);
    const ImageRect& target = placement.target;
    const ImageRect source{target.x * across, target.y * down, target.width * across, target.height * down};
    const Image levels = resize(painted->view(), {{}, {columns, rows}, source, {0, 0, shown.width, shown.height}}, 0);
    for (std::size_t y = 0; y < rows; ++y) {
      writePixels(rowStart(y), columns, [row = levels.view().row(y)](std::size_t x) { return 0x01010101U * row[x]; });
    }
    return image;
  }
  // The nearest pixel, since a blend of two classes' colours would be a third's.
  std::vector<std::size_t> maskColumns(columns);
  for (std::size_t x = 0; x < columns; ++x) {
    maskColumns[x] =
        maskIndexAt(placement.toTensorX(left + static_cast<double>(x) + 0.5), placement.tensor.width, shape->width);
  }
  for (std::size_t y = 0; y < rows; ++y) {
    const double place = placement.toTensorY(top + static_cast<double>(y) + 0.5);
    const std::uint8_t* row = painted->view().row(maskIndexAt(place, placement.tensor.height, shape->height));
    writePixels(rowStart(y), columns, [&](std::size_t x) { return readPixel(row, maskColumns[x]); });
  }
  return image;
}

}  // namespace tfue
