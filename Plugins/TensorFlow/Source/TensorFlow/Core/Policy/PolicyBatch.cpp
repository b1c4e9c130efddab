#include "Core/Policy/PolicyBatch.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

// More rows at once would push a network's layers out of the processor's cache.
constexpr std::size_t kMaxRowsInRun = 1024;

template <typename Rows>
void appendRow(std::vector<std::byte>& to, const Rows& rows, std::size_t row, std::size_t size) {
  const std::span<const std::byte> bytes = std::as_bytes(std::span(rows).subspan(row * size, size));
  to.insert(to.end(), bytes.begin(), bytes.end());
}

Shape withRows(std::size_t rows, Shape rowShape) {
  rowShape.insert(rowShape.begin(), static_cast<std::int64_t>(rows));
  return rowShape;
}

// Never 0, so that its logarithm is finite.
float exponential(SeededRandom& random) {
  return static_cast<float>(-std::log(random.uniform(0x1p-40, 1 - 0x1p-40)));
}

// Box and Muller's method.
std::pair<float, float> normalPair(SeededRandom& random) {
  const float radius = std::sqrt(2 * exponential(random));
  const auto angle = static_cast<float>(random.uniform(0, 2 * std::numbers::pi));
  return {radius * std::cos(angle), radius * std::sin(angle)};
}

}  // namespace

PolicyBatch::PolicyBatch(std::shared_ptr<const OnnxModel> model, PolicyLayout layout)
    : model_(std::move(model)),
      layout_(std::move(layout)),
      output_(layout_.prefix + "actions"),
      stateOutput_(layout_.prefix + "next_state"),
      actionSize_(totalSize(layout_.actions)) {
  if (layout_.isPlain) {
    const Shape& declared = model_->inputs()[0].shape;
    Shape rowShape = {static_cast<std::int64_t>(totalSize(layout_.observations))};
    if (declared.size() > 2) rowShape.assign(declared.begin() + 1, declared.end());
    takesOneRow_ = declared.empty() || declared[0] == 1;
    columns_.push_back({"obs", ElementType::Float32, rowShape});
    return;
  }
  for (const Field& field : layout_.observations) {
    const std::string name = layout_.observations.size() == 1 ? "obs" : "obs." + field.name;
    columns_.push_back({layout_.prefix + name, field.type, field.shape});
  }
  if (layout_.hasMask) {
    const std::size_t maskSize = AgentGroup({.actions = layout_.actions, .hasMask = true}).maskSize;
    columns_.push_back({layout_.prefix + "masks", ElementType::Bool, {static_cast<std::int64_t>(maskSize)}});
  }
  if (layout_.stateSize == 0) return;
  columns_.push_back({layout_.prefix + "state", ElementType::Float32, {static_cast<std::int64_t>(layout_.stateSize)}});
}

std::size_t PolicyBatch::add(const AgentGroup& group, std::size_t row, std::span<const float> state,
                             SeededRandom* random) {
  for (std::size_t field = 0; field < layout_.observations.size(); ++field) {
    Column& column = columns_[layout_.isPlain ? 0 : field];
    const std::size_t size = group.rowBytes(field);
    if (column.type == layout_.observations[field].type) {
      appendRow(column.bytes, group.observations[field], row, size);
    } else {
      const auto* pixels = reinterpret_cast<const std::uint8_t*>(group.observations[field].data()) + row * size;
      appendRow(column.bytes, std::vector<float>(pixels, pixels + size), 0, size);
    }
  }
  if (layout_.hasMask) appendRow(columns_[layout_.observations.size()].bytes, group.masks, row, group.maskSize);
  if (!state.empty()) appendRow(columns_.back().bytes, state, 0, state.size());
  if (random != nullptr) addNoise(rows_, *random);
  return rows_++;
}

void PolicyBatch::addNoise(std::size_t row, SeededRandom& random) {
  noise_.resize(row * (layout_.normals + layout_.gumbels));  // Zeros give the other rows their likeliest action.
  for (std::size_t index = 0; index < layout_.normals; index += 2) {
    const auto [first, second] = normalPair(random);
    noise_.push_back(first);
    if (index + 1 < layout_.normals) noise_.push_back(second);
  }
  for (std::size_t index = 0; index < layout_.gumbels; ++index) {
    noise_.push_back(-std::log(exponential(random)));
  }
}

void PolicyBatch::run() {
  actions_.resize(rows_ * actionSize_);
  nextStates_.resize(rows_ * layout_.stateSize);
  status_ = Done{};
  const std::size_t most = takesOneRow_ ? 1 : kMaxRowsInRun;
  if (!noise_.empty()) noise_.resize(rows_ * (layout_.normals + layout_.gumbels));
  for (std::size_t first = 0; first < rows_ && status_; first += most)
    status_ = runRows(first, (std::min)(most, rows_ - first));
  for (Column& column : columns_) column.bytes.clear();
  noise_.clear();
  rows_ = 0;
}

Status PolicyBatch::runRows(std::size_t first, std::size_t count) {
  std::vector<OnnxFeed> feeds;
  for (const Column& column : columns_) {
    const std::size_t size = column.bytes.size() / rows_;
    const std::span<const std::byte> bytes = std::span(column.bytes).subspan(first * size, count * size);
    feeds.push_back({column.name.c_str(), {column.type, withRows(count, column.rowShape), bytes}});
  }
  // The file's other networks get no rows.
  for (const OnnxPort& input : model_->inputs()) {
    if (ranges::count(columns_, input.name, &Column::name) > 0 || input.shape.empty() || !input.type) continue;
    feeds.push_back({input.name.c_str(), {*input.type, input.shape}});
    feeds.back().tensor.shape[0] = 0;
  }
  const std::string noiseName = layout_.prefix + "noise";
  if (!noise_.empty()) {
    const std::size_t width = layout_.normals + layout_.gumbels;
    const Shape shape = withRows(count, {static_cast<std::int64_t>(width)});
    feeds.push_back(
        {noiseName.c_str(),
         {ElementType::Float32, shape, std::as_bytes(std::span(noise_).subspan(first * width, count * width))}});
  }

  const char* const wanted[] = {output_.c_str(), stateOutput_.c_str()};
  const Result<std::vector<Tensor>> outputs =
      model_->run(feeds, std::span(wanted).first(layout_.stateSize > 0 ? 2 : 1));
  if (!outputs) return outputs.failure();
  const Tensor& actions = outputs->front();
  const std::size_t given = actions.bytes.size() / elementSize(actions.type);
  if (given != count * actionSize_) {
    return Failure{model_->path() + " gives " + std::to_string(given / count) + " values for an agent, whose actions " +
                   "have " + std::to_string(actionSize_) + "."};
  }
  toFloats(actions.view(), std::span(actions_).subspan(first * actionSize_, given));
  if (layout_.stateSize == 0) return Done{};
  const Tensor& states = outputs->back();
  if (states.bytes.size() / elementSize(states.type) != count * layout_.stateSize) {
    return Failure{model_->path() + " gives a next state of another size than its layout says."};
  }
  toFloats(states.view(), std::span(nextStates_).subspan(first * layout_.stateSize, count * layout_.stateSize));
  return Done{};
}

}  // namespace tfue
