#include "Core/Rl/Field.h"

#include <algorithm>
#include <set>

#include "Core/Values/Floats.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

// A float holds every whole number up to this one.
constexpr std::int32_t kMaxChoices = 1 << 24;

Status validateBounds(const Field& field) {
  if (field.low.size() != field.high.size() || (field.low.size() != 1 && field.low.size() != field.size())) {
    return Failure{"needs one pair of bounds, or a pair for each of its values."};
  }
  for (std::size_t index = 0; index < field.low.size(); ++index) {
    if (isNan(field.low[index]) || isNan(field.high[index]) || field.low[index] > field.high[index]) {
      return Failure{"has the bounds " + numberText(field.low[index]) + " to " + numberText(field.high[index]) + "."};
    }
  }
  return Done{};
}

Status validateField(const Field& field) {
  const Result<std::size_t> bytes = byteSize(field.type, field.shape);
  if (!bytes) return Failure{"has a wrong shape. " + bytes.failure().message};
  if (*bytes == 0) return Failure{"has no values."};
  const bool isTable = field.kind == FieldKind::Box && field.type == ElementType::Float32 && field.shape.size() == 2;
  if (field.isEntityList && !(isTable && field.shape[1] > 1))
    return Failure{"needs at least one float for each entity."};
  if (field.kind == FieldKind::Box) return validateBounds(field);
  if (ranges::any_of(field.choices, [](std::int32_t count) { return count < 1 || count > kMaxChoices; })) {
    return Failure{"needs from 1 to " + std::to_string(kMaxChoices) + " choices."};
  }
  return Done{};
}

}  // namespace

Status validateFields(const std::vector<Field>& fields) {
  if (fields.empty()) return Failure{"none is declared."};
  std::set<std::string> names;
  for (const Field& field : fields) {
    if (field.name.empty()) return Failure{"one has no name."};
    if (!names.insert(field.name).second) return Failure{"two are named '" + field.name + "'."};
    if (const Status valid = validateField(field); !valid) {
      return Failure{"'" + field.name + "' " + valid.failure().message};
    }
  }
  return Done{};
}

}  // namespace tfue
