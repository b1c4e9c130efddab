#pragma once

#include "Core/Images/ImagePlacement.h"
#include "Core/Predictions/Classes.h"

// From a detector's outputs to boxes in the picture.

namespace tfue {

/// Each may have a batch of one in front.
enum class BoxLayout : std::uint8_t {
  YoloV8,    ///< [4 + classes, boxes]: centre, size, and a score for each class. YOLO11 too.
  YoloV5,    ///< [boxes, 5 + classes]: centre, size, objectness, and a score for each class. YOLOv7 too.
  Rows,      ///< [boxes, 6]: left, top, right, bottom, score and class. YOLOv10, and exports with their own NMS.
  Detr,      ///< Logits [boxes, classes + 1], the last for no object; then [boxes, 4]: centre and size, from 0 to 1.
  Separate,  ///< Corners [boxes, 4], with scores [boxes, classes], or with scores [boxes] and whole classes [boxes].
};

struct BoxOptions {
  BoxLayout layout = BoxLayout::YoloV8;
  float minScore = 0.25f;
  float maxOverlap = 0.45f;  ///< A box goes if its intersection over union with a better one is above this.
  bool suppressesAcrossClasses = false;
  bool isNormalised = false;  ///< The model's coordinates run from 0 to 1. DETR's always do.
  int maxBoxes = 300;
};

struct DetectedBox {
  ClassScore best;  ///< Its likeliest class.
  ImageRect rect;   ///< In the picture's pixels, and cut to the part that the model saw.
};

/// Best first, after non-maximum suppression. Fails, naming the shapes, if the outputs do not have the layout.
Result<std::vector<DetectedBox>> decodeBoxes(std::span<const ModelValue> outputs, const ImagePlacement& placement,
                                             const BoxOptions& options, std::span<const std::string> labels);

}  // namespace tfue
