#include "Core/Policy/PolicyMetadata.h"

#include <algorithm>
#include <cstdint>
#include <iterator>

#include "Core/Json/JsonFields.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

constexpr std::int64_t kMaxLayoutNumber = 1 << 24;

// What is missing or of the wrong kind reads as nothing, and is found when the whole is checked or run.
const Json& entryOf(const Json& object, const char* name) {
  static const Json missing;
  const Json* found = findField(object, name);
  return found != nullptr ? *found : missing;
}

template <typename Number>
Number countOf(const Json& value) {
  return static_cast<Number>(std::clamp<std::int64_t>(value.toInteger().value_or(0), 0, kMaxLayoutNumber));
}

template <typename Read>
auto listOf(const Json& object, const char* name, Read read) {
  std::vector<decltype(read(object))> items;
  ranges::transform(entryOf(object, name).items, std::back_inserter(items), read);
  return items;
}

std::string textOf(const Json& value) {
  return value.text;
}

std::vector<float> boundsOf(const Json& field, const char* name, float unbounded) {
  return listOf(field, name,
                [&](const Json& bound) { return static_cast<float>(bound.toNumber().value_or(unbounded)); });
}

Field fieldOf(const Json& entry) {
  const auto kind = ranges::find(kFieldKindNames, entryOf(entry, "kind").text);
  return {.name = entryOf(entry, "name").text,
          .kind = kind == std::end(kFieldKindNames) ? FieldKind::Box
                                                    : static_cast<FieldKind>(kind - std::begin(kFieldKindNames)),
          .shape = listOf(entry, "shape", countOf<std::int64_t>),
          .type = entryOf(entry, "dtype").text == "uint8" ? ElementType::UInt8 : ElementType::Float32,
          .low = boundsOf(entry, "low", -kUnbounded),
          .high = boundsOf(entry, "high", kUnbounded),
          .choices = listOf(entry, "choices", countOf<std::int32_t>),
          .inputs = listOf(entry, "inputs", textOf),
          .isEntityList = entryOf(entry, "is_entity_list").toBool().value_or(false)};
}

PolicyLayout layoutOf(const Json& entry) {
  return {.name = entryOf(entry, "name").text,
          .prefix = entryOf(entry, "prefix").text,
          .groups = listOf(entry, "groups", textOf),
          .agent = entryOf(entry, "agent").text,
          .observations = listOf(entry, "observations", fieldOf),
          .actions = listOf(entry, "actions", fieldOf),
          .hasMask = countOf<std::size_t>(entryOf(entry, "mask_size")) > 0,
          .normals = countOf<std::size_t>(entryOf(entry, "normals")),
          .gumbels = countOf<std::size_t>(entryOf(entry, "gumbels")),
          .stateSize = countOf<std::size_t>(entryOf(entry, "state_size"))};
}

}  // namespace

Result<PolicyMetadata> readPolicyMetadata(const std::string& text) {
  const Result<Json> root = parseJson(text);
  if (!root) return root.failure();
  PolicyMetadata metadata{.timing = {countOf<std::uint32_t>(entryOf(*root, "ticks_per_step")),
                                     entryOf(*root, "delta").toNumber().value_or(0)},
                          .layouts = listOf(*root, "policies", layoutOf)};
  if (metadata.layouts.empty()) return Failure{"it names no policy."};
  for (const PolicyLayout& layout : metadata.layouts) {
    for (const std::vector<Field>* fields : {&layout.observations, &layout.actions}) {
      if (const Status valid = validateFields(*fields); !valid) {
        return Failure{"of its fields, " + valid.failure().message};
      }
    }
  }
  return metadata;
}

}  // namespace tfue
