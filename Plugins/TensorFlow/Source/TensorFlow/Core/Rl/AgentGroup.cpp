#include "Core/Rl/AgentGroup.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "Core/Values/Floats.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

std::string describeValue(const char* role, const Field& field, std::size_t index, float value) {
  const std::string place = field.size() > 1 ? "[" + std::to_string(index) + "]" : "";
  return std::string(role) + " '" + field.name + "'" + place + " is " + numberText(value);
}

Status validateChoices(const char* role, const Field& field, std::span<const float> values) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    const std::int32_t last = field.kind == FieldKind::MultiBinary ? 1 : field.choices[index] - 1;
    const float value = values[index];
    if (value < 0 || value > static_cast<float>(last) || value != static_cast<float>(static_cast<int>(value))) {
      return Failure{describeValue(role, field, index, value) + ", but must be a whole number from 0 to " +
                     std::to_string(last) + "."};
    }
  }
  return Done{};
}

Failure blameNonFinite(const char* role, const Field& field, std::span<const float> values) {
  const auto fault = ranges::find_if(values, [](float value) { return !isFinite(value); });
  return {describeValue(role, field, static_cast<std::size_t>(fault - values.begin()), *fault) + "."};
}

inline Status validateValues(const char* role, const Field& field, std::span<const float> values) {
  if (!areFinite(values)) return blameNonFinite(role, field, values);
  if (field.kind == FieldKind::Box) return Done{};
  return validateChoices(role, field, values);
}

class RowWriter final : public ObservationWriter {
 public:
  RowWriter(AgentGroup& group, std::size_t row) : group_(group), row_(row) {}

  void write(std::span<const float> values) override {
    const bool isUsual = written_ < group_.observations.size() && group_.isFloatBox(written_) &&
                         values.size_bytes() == group_.rowBytes(written_) && areFinite(values);
    if (!isUsual) return writeAnyFloats(values);
    std::memcpy(group_.observations[written_++].data() + row_ * values.size_bytes(), values.data(),
                values.size_bytes());
  }

  void write(std::span<const std::uint8_t> bytes) override {
    if (std::byte* place = nextPlace(ElementType::UInt8, bytes.size())) std::memcpy(place, bytes.data(), bytes.size());
  }

  void writePicture(const TensorRecipe& picture) override {
    if (std::byte* place = nextPlace(picture.type, picture.size)) picture.write({place, picture.size});
  }

  Status finish() const {
    if (failure_) return *failure_;
    if (written_ == group_.observations.size()) return Done{};
    return Failure{"it gave " + std::to_string(written_) + " observations, but declares " +
                   std::to_string(group_.observationFields.size()) + "."};
  }

 private:
  void writeAnyFloats(std::span<const float> values) {
    const std::vector<Field>& fields = group_.observationFields;
    if (written_ < fields.size() && fields[written_].isEntityList) return writeEntities(fields[written_], values);
    std::byte* const place = nextPlace(ElementType::Float32, values.size_bytes());
    if (place == nullptr) return;
    std::memcpy(place, values.data(), values.size_bytes());
    const Status valid = validateValues("observation", group_.observationFields[written_ - 1], values);
    if (!valid) failure_ = valid.failure();
  }

  void writeEntities(const Field& field, std::span<const float> values) {
    std::byte* const place = nextPlace(ElementType::Float32, field.size() * sizeof(float));
    if (place == nullptr) return;
    const auto capacity = static_cast<std::size_t>(field.shape[0]);
    const auto width = static_cast<std::size_t>(field.shape[1] - 1);
    if (values.size() % width != 0 || values.size() / width > capacity) {
      failure_ = {"observation '" + field.name + "' has " + std::to_string(values.size()) + " values, but takes " +
                  std::to_string(width) + " for each of up to " + std::to_string(capacity) + " entities."};
      return;
    }
    if (!areFinite(values)) failure_ = blameNonFinite("observation", field, values);
    std::memset(place, 0, field.size() * sizeof(float));
    constexpr float kPresent = 1;
    for (std::size_t entity = 0; entity < values.size() / width; ++entity) {
      std::byte* const row = place + entity * (1 + width) * sizeof(float);
      std::memcpy(row, &kPresent, sizeof(float));
      std::memcpy(row + sizeof(float), values.data() + entity * width, width * sizeof(float));
    }
  }

  /// Null if the next field is not of this type and size.
  std::byte* nextPlace(ElementType type, std::size_t size) {
    const std::size_t index = written_++;
    if (failure_ || index >= group_.observationFields.size()) return nullptr;
    const Field& field = group_.observationFields[index];
    if (type != field.type) {
      failure_ = {"observation '" + field.name + "' must be " + (type == ElementType::UInt8 ? "floats." : "bytes.")};
    } else if (size != group_.rowBytes(index)) {
      failure_ = {"observation '" + field.name + "' has " + std::to_string(size / elementSize(type)) +
                  " values, but is declared with " + std::to_string(field.size()) + "."};
    } else {
      return group_.observations[index].data() + row_ * size;
    }
    return nullptr;
  }

  AgentGroup& group_;
  std::size_t row_;
  std::size_t written_ = 0;
  std::optional<Failure> failure_;
};

}  // namespace

AgentGroup::AgentGroup(const AgentDescription& description)
    : policy(description.policy), observationFields(description.observations), actionFields(description.actions) {
  for (const Field& field : observationFields) {
    const bool isPlain = field.kind == FieldKind::Box && field.type == ElementType::Float32 && !field.isEntityList;
    observationShapes_.push_back({field.size() * elementSize(field.type), isPlain});
  }
  for (const Field& field : actionFields) {
    actionSize += field.size();
    if (!description.hasMask) continue;
    for (const std::int32_t count : field.choices) maskSize += static_cast<std::size_t>(count);
  }
}

void AgentGroup::allocate() {
  observations.resize(observationFields.size());
  for (std::size_t field = 0; field < observations.size(); ++field)
    observations[field].resize(rows() * rowBytes(field));
  if (actionRanges_.empty()) listActionRanges();
  finalObservations.resize(observations.size());
  actions.resize(rows() * actionSize);
  masks.resize(rows() * maskSize, 1);
  rewards.resize(rows());
  for (std::vector<std::uint8_t>* flags : {&terminated, &truncated, &active}) flags->resize(rows());
}

void AgentGroup::listActionRanges() {
  for (const Field& field : actionFields) {
    for (std::size_t index = 0; index < field.size(); ++index) {
      if (field.kind == FieldKind::Box) {
        const std::size_t bound = field.low.size() > 1 ? index : 0;
        actionRanges_.push_back({field.low[bound], field.high[bound], false});
      } else {
        actionRanges_.push_back({0, field.choices.empty() ? 1 : static_cast<float>(field.choices[index] - 1), true});
      }
    }
  }
}

Status AgentGroup::observe(std::size_t row, Agent& agent) {
  RowWriter writer(*this, row);
  if (const Status observed = agent.observe(writer); !observed) return observed;
  if (const Status whole = writer.finish(); !whole) return whole;
  if (maskSize == 0) return Done{};
  return readMask(row, agent);
}

void AgentGroup::clearObservation(std::size_t row) {
  for (std::size_t field = 0; field < observations.size(); ++field) {
    ranges::fill(observation(field, row), std::byte{0});
  }
  ranges::fill(std::span(masks).subspan(row * maskSize, maskSize), std::uint8_t{1});
}

void AgentGroup::clearResults(IndexRange range) {
  ranges::fill(std::span(rewards).subspan(range.first, range.size()), 0.0F);
  if (endings == 0) return;
  for (const std::size_t row : range) {
    if (hasEnded(row)) --endings;
    terminated[row] = truncated[row] = 0;
  }
  clearFinalRows();
}

void AgentGroup::clearFinalRows() {
  for (std::vector<std::byte>& field : finalObservations) field.clear();
  finalMetrics.clear();
}

void AgentGroup::addFinalRow(std::size_t row, Metrics metrics) {
  finalMetrics.push_back(std::move(metrics));
  for (std::size_t field = 0; field < observations.size(); ++field) {
    const std::span<const std::byte> last = observation(field, row);
    finalObservations[field].insert(finalObservations[field].end(), last.begin(), last.end());
  }
}

Status AgentGroup::readMask(std::size_t row, Agent& agent) {
  std::span<std::uint8_t> allowed = std::span(masks).subspan(row * maskSize, maskSize);
  ranges::fill(allowed, std::uint8_t{1});
  if (active[row] == 0) return Done{};
  if (const Status masked = agent.mask(allowed); !masked) return masked;
  for (std::uint8_t& entry : allowed) entry = entry == 0 ? 0 : 1;
  for (const Field& field : actionFields) {
    for (std::size_t index = 0; index < field.choices.size(); ++index) {
      const auto count = static_cast<std::size_t>(field.choices[index]);
      if (ranges::count(allowed.first(count), 1) == 0) {
        return Failure{"its mask forbids every choice of action '" + field.name + "'[" + std::to_string(index) + "]."};
      }
      allowed = allowed.subspan(count);
    }
  }
  return Done{};
}

Status AgentGroup::prepareAction(std::size_t row) {
  const std::span<float> values = action(row);
  for (std::size_t index = 0; index < values.size(); ++index) {
    const ActionRange& range = actionRanges_[index];
    if (!isFinite(values[index])) return explainAction(values);
    const float clipped = std::clamp(values[index], range.low, range.high);
    if (range.isChoice && values[index] != static_cast<float>(static_cast<int>(clipped))) return explainAction(values);
    values[index] = clipped;
  }
  return Done{};
}

Failure AgentGroup::explainAction(std::span<const float> values) const {
  for (const Field& field : actionFields) {
    if (const Status valid = validateValues("action", field, values.first(field.size())); !valid)
      return valid.failure();
    values = values.subspan(field.size());
  }
  return {"its action is not valid."};
}

}  // namespace tfue
