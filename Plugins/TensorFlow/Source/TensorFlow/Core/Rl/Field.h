#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "Core/Values/Result.h"
#include "Core/Values/Tensor.h"

namespace tfue {

inline constexpr float kUnbounded = std::numeric_limits<float>::infinity();

enum class FieldKind : std::uint8_t { Box, Discrete, MultiDiscrete, MultiBinary };
inline constexpr const char* kFieldKindNames[] = {"box", "discrete", "multi_discrete", "multi_binary"};

/// One named part of an observation or an action. One field is that Gymnasium space; several are a Dict.
/// Every value is a float, a choice or a bit too, except in a box of bytes.
struct Field {
  std::string name;
  FieldKind kind = FieldKind::Box;
  Shape shape;
  ElementType type = ElementType::Float32;  ///< UInt8 only for an observed box.
  std::vector<float> low;                   ///< A box's bounds: one for all its values, or one for each.
  std::vector<float> high;
  std::vector<std::int32_t> choices;  ///< For each discrete value, how many it can take.
  std::vector<std::string> inputs;    ///< Empty, or the input mapping that each value of an action drives.
  bool needsGraphics = false;         ///< A camera fills it.
  bool isEntityList = false;          ///< See `entityList`.

  // The parameters avoid the members' names, which MSVC would take for shadowing.
  static Field box(std::string label, Shape extents, float least = -kUnbounded, float most = kUnbounded) {
    return {.name = std::move(label), .shape = std::move(extents), .low = {least}, .high = {most}};
  }

  /// Bytes, as height x width x channels for a picture.
  static Field bytes(std::string label, Shape extents) {
    Field field = box(std::move(label), std::move(extents), 0, 255);
    field.type = ElementType::UInt8;
    return field;
  }

  /// An observed list of up to `capacity` entities with `width` values each. Write only the entities that are there,
  /// one after another. It travels as a box with a row for each: 1 and its values, or zeros where there is none.
  static Field entityList(std::string label, std::int64_t capacity, std::int64_t width) {
    Field field = box(std::move(label), {capacity, 1 + width});
    field.isEntityList = true;
    return field;
  }

  static Field discrete(std::string label, std::int32_t count) {
    return {.name = std::move(label), .kind = FieldKind::Discrete, .choices = {count}};
  }

  static Field multiDiscrete(std::string label, const std::vector<std::int32_t>& counts) {
    return {.name = std::move(label),
            .kind = FieldKind::MultiDiscrete,
            .shape = {static_cast<std::int64_t>(counts.size())},
            .choices = counts};
  }

  static Field multiBinary(std::string label, std::int64_t count) {
    return {.name = std::move(label), .kind = FieldKind::MultiBinary, .shape = {count}};
  }

  /// How many values a valid field holds.
  std::size_t size() const {
    std::size_t product = 1;
    for (const std::int64_t extent : shape) product *= static_cast<std::size_t>(extent);
    return product;
  }

  bool operator==(const Field&) const = default;
};

/// The input that a discrete choice stands for: a button is released or pressed; an axis is at 0, +1 or -1.
inline float inputOfChoice(float choice) {
  return choice > 1.5F ? -1.0F : choice;
}

/// Fails, naming the field, unless there is at least one, all are well formed, and their names differ.
Status validateFields(const std::vector<Field>& fields);

}  // namespace tfue
