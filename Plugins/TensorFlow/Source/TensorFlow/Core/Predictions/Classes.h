#pragma once

#include <cmath>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "Core/Onnx/ModelValue.h"
#include "Core/Values/Floats.h"

// From a classifier's scores to its answers.

namespace tfue {

struct ClassScore {
  std::size_t index = 0;
  std::string label;
  float score = 0;
};

/// A whole number from 0, and small enough that a float holds it exactly.
inline bool isClassIndex(float value) {
  return isFinite(value) && value >= 0 && value < 0x1p24f && value == std::floor(value);
}

/// One on each line, a JSON list, a JSON object by index, or the `id2label` of a Hugging Face config.json.
Result<std::vector<std::string>> parseLabels(std::string_view text);
Result<std::vector<std::string>> loadLabels(const std::string& path);

/// The label, or with no labels the index as text. Fails if the labels are too few.
Result<std::string> labelOf(std::size_t index, std::span<const std::string> labels);

/// Fails on text, NaN or a shape that the values do not fill.
Result<std::vector<float>> scoresOf(const ModelValue& value);

/// In place. A score of minus infinity becomes 0, and those of plus infinity share all.
void softmax(std::span<float> scores);

/// Along the last dimension.
Result<Tensor> softmax(const ModelValue& scores);

/// The `count` best of one row of scores, best first, and the earlier of two equal ones first. With no labels, a class
/// map's keys serve. Fails on several rows, and on labels that are not as many as the scores.
Result<std::vector<ClassScore>> topClasses(const ModelValue& scores, int count, std::span<const std::string> labels,
                                           bool applySoftmax);

}  // namespace tfue
