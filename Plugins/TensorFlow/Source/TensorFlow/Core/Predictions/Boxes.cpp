#include "Core/Predictions/Boxes.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "Core/Values/Floats.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

/// An output as rows and columns.
struct BoxTable {
  std::vector<float> values;
  std::size_t rows = 0;
  std::size_t columns = 0;
  bool isInteger = false;

  std::span<const float> row(std::size_t index) const { return std::span(values).subspan(index * columns, columns); }
};

/// Without a batch of one. A list is one column.
Result<BoxTable> tableOf(const ModelValue& output) {
  Result<std::vector<float>> values = scoresOf(output);
  if (!values) return values.failure();
  Shape shape = output.shapeOrLength();
  if (shape.size() == 3 && shape[0] == 1) shape.erase(shape.begin());
  if (shape.size() == 1) shape.push_back(1);
  if (shape.size() != 2) return BoxTable();
  const ElementType type = output.tensor.type;
  return BoxTable{std::move(*values), static_cast<std::size_t>(shape[0]), static_cast<std::size_t>(shape[1]),
                  type != ElementType::Float32 && type != ElementType::Float64 && type != ElementType::Float16};
}

BoxTable transposed(const BoxTable& table) {
  BoxTable turned{std::vector<float>(table.values.size()), table.columns, table.rows};
  std::size_t index = 0;
  for (std::size_t column = 0; column < table.columns; ++column) {
    for (std::size_t row = 0; row < table.rows; ++row) {
      turned.values[index++] = table.values[row * table.columns + column];
    }
  }
  return turned;
}

bool hasFourFloatColumns(const BoxTable& table) {
  return !table.isInteger && table.columns == 4;
}

/// The surest first. Scores have four columns too, if there are four classes or four boxes.
std::tuple<bool, std::size_t, bool, bool> signsOfCorners(const BoxTable& table) {
  if (!hasFourFloatColumns(table)) return {};
  bool areInOrder = true;
  for (std::size_t index = 0; index < table.rows; ++index) {
    const std::span<const float> row = table.row(index);
    if (row[2] < row[0] || row[3] < row[1]) areInOrder = false;
  }
  return {true, table.rows, areInOrder, ranges::any_of(table.values, [](float value) { return value > 1; })};
}

ImageRect fromCentre(std::span<const float> box) {
  return {box[0] - box[2] / 2.0, box[1] - box[3] / 2.0, box[2], box[3]};
}

ImageRect fromCorners(std::span<const float> box) {
  return {box[0], box[1], static_cast<double>(box[2]) - box[0], static_cast<double>(box[3]) - box[1]};
}

ClassScore bestOf(std::span<const float> scores, float factor = 1) {
  const auto best = std::max_element(scores.begin(), scores.end());
  return {static_cast<std::size_t>(best - scores.begin()), "", *best * factor};
}

/// The boxes that score well enough, in the model's coordinates.
class BoxCandidates {
 public:
  explicit BoxCandidates(float minScore) : minScore_(minScore) {}

  /// False if the tables do not have the layout.
  bool read(const std::vector<BoxTable>& tables, BoxLayout layout) {
    if (tables.empty()) return false;
    // A detector has far more boxes than classes, which tells one YOLO from the other.
    if (layout == BoxLayout::YoloV8) {
      return tables[0].rows <= tables[0].columns && readYolo(transposed(tables[0]), false);
    }
    if (layout == BoxLayout::YoloV5) return tables[0].rows >= tables[0].columns && readYolo(tables[0], true);
    if (layout == BoxLayout::Rows) return readRows(tables[0]);
    return layout == BoxLayout::Detr ? readDetr(tables) : readSeparate(tables);
  }

  std::vector<DetectedBox> boxes;
  std::size_t classCount = 0;  ///< 0 where the layout does not tell.

 private:
  void add(ClassScore best, const ImageRect& rect) {
    if (best.score >= minScore_ && isFinite(rect.width + rect.height + rect.x + rect.y)) {
      boxes.push_back({std::move(best), rect});
    }
  }

  bool addWithClass(float index, float score, const ImageRect& rect) {
    if (score < minScore_) return true;  // Rows that only pad the output may hold anything.
    if (!isClassIndex(index)) return false;
    add({static_cast<std::size_t>(index), "", score}, rect);
    return true;
  }

  bool readYolo(const BoxTable& table, bool hasObjectness) {
    const std::size_t firstScore = hasObjectness ? 5 : 4;
    if (table.columns <= firstScore) return false;
    classCount = table.columns - firstScore;
    for (std::size_t index = 0; index < table.rows; ++index) {
      const std::span<const float> row = table.row(index);
      add(bestOf(row.subspan(firstScore), hasObjectness ? row[4] : 1), fromCentre(row));
    }
    return true;
  }

  bool readRows(const BoxTable& table) {
    bool fits = table.columns == 6;
    for (std::size_t index = 0; fits && index < table.rows; ++index) {
      const std::span<const float> row = table.row(index);
      fits = addWithClass(row[5], row[4], fromCorners(row));
    }
    return fits;
  }

  bool readDetr(const std::vector<BoxTable>& tables) {
    if (tables.size() < 2 || tables[0].columns < 2 || tables[1].columns != 4 || tables[0].rows != tables[1].rows) {
      return false;
    }
    for (std::size_t index = 0; index < tables[0].rows; ++index) {
      std::vector<float> scores(tables[0].row(index).begin(), tables[0].row(index).end());
      softmax(scores);
      add(bestOf(std::span(scores).first(scores.size() - 1)), fromCentre(tables[1].row(index)));
    }
    return true;
  }

  bool readSeparate(const std::vector<BoxTable>& tables) {
    const auto corners = std::max_element(tables.begin(), tables.end(), [](const BoxTable& one, const BoxTable& other) {
      return signsOfCorners(one) < signsOfCorners(other);
    });
    if (!hasFourFloatColumns(*corners)) return false;
    const auto scores =
        ranges::find_if(tables, [&](const BoxTable& each) { return !each.isInteger && &each != &*corners; });
    const auto classes = ranges::find_if(
        tables, [&](const BoxTable& each) { return each.isInteger && each.values.size() == corners->rows; });
    if (scores == tables.end()) return false;
    const bool hasOneScore = scores->values.size() == corners->rows;
    // Of two lists of floats, either could be the scores.
    const auto isList = [&](const BoxTable& each) { return !each.isInteger && each.values.size() == corners->rows; };
    const bool isUnclear = hasOneScore && classes == tables.end() && corners->rows > 0 &&
                           std::count_if(tables.begin(), tables.end(), isList) > 1;
    if (isUnclear) return false;
    bool fits = hasOneScore || (scores->rows == corners->rows && scores->columns > 0);
    for (std::size_t index = 0; fits && index < corners->rows; ++index) {
      const ImageRect rect = fromCorners(corners->row(index));
      if (hasOneScore) {
        fits = addWithClass(classes != tables.end() ? classes->values[index] : 0, scores->values[index], rect);
      } else {
        add(bestOf(scores->row(index)), rect);
      }
    }
    return fits;
  }

  float minScore_;
};

/// It has a side of 0 or less if they do not meet.
ImageRect intersection(const ImageRect& one, const ImageRect& other) {
  const double x = std::fmax(one.x, other.x), y = std::fmax(one.y, other.y);
  return {x, y, std::fmin(one.x + one.width, other.x + other.width) - x,
          std::fmin(one.y + one.height, other.y + other.height) - y};
}

double areaOf(const ImageRect& rect) {
  return rect.width > 0 && rect.height > 0 ? rect.width * rect.height : 0;
}

bool overlaps(const ImageRect& one, const ImageRect& other, double most) {
  const double shared = areaOf(intersection(one, other));
  return shared > most * (areaOf(one) + areaOf(other) - shared);
}

ImageRect inPicture(const ImageRect& rect, const ImagePlacement& placement, bool isNormalised) {
  const double across = isNormalised ? static_cast<double>(placement.tensor.width) : 1;
  const double down = isNormalised ? static_cast<double>(placement.tensor.height) : 1;
  const double x = placement.toPictureX(rect.x * across), y = placement.toPictureY(rect.y * down);
  return intersection({x, y, placement.toPictureX((rect.x + rect.width) * across) - x,
                       placement.toPictureY((rect.y + rect.height) * down) - y},
                      placement.source);
}

Failure layoutMismatch(std::span<const ModelValue> outputs, BoxLayout layout) {
  constexpr const char* kNeeds[] = {
      "[1, 4 + classes, boxes]", "[1, boxes, 5 + classes]", "[1, boxes, 6] that ends in a whole class",
      "[1, boxes, classes + 1] and [1, boxes, 4]",
      "[boxes, 4], with scores [boxes, classes] or with scores [boxes] and integer classes [boxes]"};
  std::string shapes;
  for (const ModelValue& output : outputs) shapes += (shapes.empty() ? "" : ", ") + describeShape(output.tensor.shape);
  return {"This layout of boxes needs " + std::string(kNeeds[static_cast<int>(layout)]) + ", but the outputs are " +
          (shapes.empty() ? "none" : shapes) + "."};
}

}  // namespace

Result<std::vector<DetectedBox>> decodeBoxes(std::span<const ModelValue> outputs, const ImagePlacement& placement,
                                             const BoxOptions& options, std::span<const std::string> labels) {
  if (const Status valid = validate(placement); !valid) return valid.failure();
  if (!isFinite(options.minScore + options.maxOverlap) || options.maxOverlap < 0 || options.maxOverlap > 1 ||
      options.maxBoxes < 1) {
    return Failure{"The least score is a number, the largest overlap is 0 to 1, and the count of boxes is 1 or more."};
  }
  std::vector<BoxTable> tables;
  for (const ModelValue& output : outputs) {
    Result<BoxTable> table = tableOf(output);
    if (!table) return table.failure();
    tables.push_back(std::move(*table));
  }
  BoxCandidates found(options.minScore);
  if (!found.read(tables, options.layout)) return layoutMismatch(outputs, options.layout);
  if (!labels.empty() && found.classCount > 0 && found.classCount != labels.size()) {
    return Failure{"In this layout the model has " + std::to_string(found.classCount) + " classes, but there are " +
                   std::to_string(labels.size()) + " labels."};
  }
  std::stable_sort(found.boxes.begin(), found.boxes.end(),
                   [](const DetectedBox& one, const DetectedBox& other) { return one.best.score > other.best.score; });

  std::vector<const DetectedBox*> kept;
  std::vector<DetectedBox> boxes;
  for (const DetectedBox& box : found.boxes) {
    if (std::ssize(boxes) == options.maxBoxes) break;
    const bool isSuppressed = ranges::any_of(kept, [&](const DetectedBox* better) {
      return (options.suppressesAcrossClasses || better->best.index == box.best.index) &&
             overlaps(better->rect, box.rect, options.maxOverlap);
    });
    const ImageRect rect = inPicture(box.rect, placement, options.isNormalised || options.layout == BoxLayout::Detr);
    if (isSuppressed || areaOf(rect) == 0) continue;
    const Result<std::string> label = labelOf(box.best.index, labels);
    if (!label) return label.failure();
    kept.push_back(&box);
    boxes.push_back({{box.best.index, *label, box.best.score}, rect});
  }
  return boxes;
}

}  // namespace tfue
