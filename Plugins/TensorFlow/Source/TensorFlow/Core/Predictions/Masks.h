#pragma once

#include "Core/Images/Image.h"
#include "Core/Onnx/ModelValue.h"

// From a segmentation's output to a picture that lies over the one that the model saw.

namespace tfue {

/// Each may have dimensions of 1 in front.
enum class MaskLayout : std::uint8_t {
  ClassesFirst,   ///< Scores [classes, height, width].
  ClassesLast,    ///< Scores [height, width, classes].
  ClassIndices,   ///< [height, width]: each pixel's class.
  Probabilities,  ///< [height, width], from 0 to 1.
  Logits,         ///< [height, width], before the sigmoid.
};

struct MaskOptions {
  MaskLayout layout = MaskLayout::ClassesFirst;
  int onlyClass = -1;  ///< -1 gives each class its colour in PASCAL VOC's palette, with class 0 clear.
};

/// Rgba8, of the size of the placement's picture. A single class or probability is a level in all four channels, so it
/// serves as grey or as opacity. What the model did not see is clear. The mask may have any size.
Result<Image> decodeMask(const ModelValue& mask, const ImagePlacement& placement, const MaskOptions& options);

}  // namespace tfue
