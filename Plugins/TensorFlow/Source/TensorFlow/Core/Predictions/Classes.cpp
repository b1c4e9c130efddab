#include "Core/Predictions/Classes.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "Core/Files/FileReader.h"
#include "Core/Json/JsonFields.h"
#include "Core/Values/Floats.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

constexpr std::size_t kMostLabels = 1 << 22;

Result<std::vector<std::string>> labelsOfJson(const Json& root) {
  const Json* named = findField(root, "id2label");
  const Json& list = named != nullptr ? *named : root;
  std::vector<std::string> labels;
  for (std::size_t place = 0; place < list.items.size(); ++place) {
    std::size_t index = place;
    const std::string key = list.keys.empty() ? std::to_string(place) : list.keys[place];
    std::from_chars(key.data(), key.data() + key.size(), index);
    // Keras's list of ImageNet's classes has a synset and then a name for each.
    const Json& item = list.items[place].items.empty() ? list.items[place] : list.items[place].items.back();
    if (key != std::to_string(index) || index >= kMostLabels || item.kind != Json::Kind::String) {
      return Failure{
          "As JSON, labels are a list of strings, an object of them by index, or an object with \"id2label\"."};
    }
    while (labels.size() <= index) labels.push_back(std::to_string(labels.size()));
    labels[index] = item.text;
  }
  return labels;
}

std::vector<std::string> labelsOfLines(std::string_view text) {
  std::vector<std::string> labels;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    labels.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size()));
  }
  return labels;
}

}  // namespace

Result<std::vector<std::string>> parseLabels(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (text.find('\0') != text.npos) return Failure{"It is not UTF-8 text."};
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  if (text.empty()) return Failure{"It is empty."};
  const Result<Json> json = parseJson(text);
  if (json && (json->kind == Json::Kind::Array || json->kind == Json::Kind::Object)) return labelsOfJson(*json);
  // Damaged JSON must not pass for lines, but a first label may well be such as [PAD].
  if (text.starts_with('{') || (text.starts_with('[') && text.find_first_of("\" \r\n") == 1)) return json.failure();
  return labelsOfLines(text);
}

Result<std::vector<std::string>> loadLabels(const std::string& path) {
  const Result<std::string> text = readFileStart(path);
  const Result<std::vector<std::string>> labels = text ? parseLabels(*text) : Failure{text.failure().message + "."};
  return labels ? labels : Failure{"Cannot read the labels in " + path + ": " + labels.failure().message};
}

Result<std::string> labelOf(std::size_t index, std::span<const std::string> labels) {
  if (labels.empty()) return std::to_string(index);
  if (index < labels.size()) return labels[index];
  return Failure{"The model names class " + std::to_string(index) + ", but there are " + std::to_string(labels.size()) +
                 " labels."};
}

Result<std::vector<float>> scoresOf(const ModelValue& value) {
  if (const Status valid = validate(value); !valid) return valid.failure();
  if (value.isText) return Failure{"The tensor holds text, and no scores."};
  std::vector<float> scores = floatsOf(value);
  if (!areFinite(scores) && ranges::any_of(scores, [](float score) { return isNan(score); })) {
    return Failure{"The tensor holds NaN."};
  }
  return scores;
}

void softmax(std::span<float> scores) {
  if (scores.empty()) return;
  const float largest = *std::max_element(scores.begin(), scores.end());
  double sum = 0;
  for (float& score : scores) {
    if (score == largest) {
      score = 1;
    } else {
      score = isFinite(score) && isFinite(largest) ? std::exp(score - largest) : 0.0f;
    }
    sum += score;
  }
  for (float& score : scores) score = static_cast<float>(score / sum);
}

Result<Tensor> softmax(const ModelValue& scores) {
  Result<std::vector<float>> values = scoresOf(scores);
  if (!values) return values.failure();
  const Shape shape = scores.shapeOrLength();
  const auto width = static_cast<std::size_t>(shape.empty() ? 1 : shape.back());
  for (std::size_t first = 0; first < values->size(); first += width) softmax(std::span(*values).subspan(first, width));
  return TensorRecipe({ElementType::Float32, shape, std::as_bytes(std::span(*values))}).make();
}

Result<std::vector<ClassScore>> topClasses(const ModelValue& scores, int count, std::span<const std::string> labels,
                                           bool applySoftmax) {
  Result<std::vector<float>> values = scoresOf(scores);
  if (!values) return values.failure();
  if (count < 1) return Failure{"The count of classes to give is 1 or more."};
  if (values->empty()) return Failure{"The tensor holds no scores."};
  const Shape& shape = scores.tensor.shape;
  if (std::ssize(shape) - ranges::count(shape, 1) > 1) {
    return Failure{"The scores have the shape " + describeShape(shape) + ", which is more than one row."};
  }
  if (labels.empty()) labels = scores.keys;
  if (!labels.empty() && labels.size() != values->size()) {
    return Failure{"There are " + std::to_string(values->size()) + " scores, but " + std::to_string(labels.size()) +
                   " labels."};
  }
  std::vector<std::size_t> order(values->size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  const auto end = order.begin() + std::min<std::ptrdiff_t>(count, std::ssize(order));
  std::partial_sort(order.begin(), end, order.end(), [&](std::size_t one, std::size_t other) {
    const float oneScore = (*values)[one], otherScore = (*values)[other];
    return oneScore != otherScore ? oneScore > otherScore : one < other;
  });
  order.erase(end, order.end());
  if (applySoftmax) softmax(*values);
  std::vector<ClassScore> best;
  for (const std::size_t index : order) best.push_back({index, *labelOf(index, labels), (*values)[index]});
  return best;
}

}  // namespace tfue
