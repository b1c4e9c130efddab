#pragma once

#include <cmath>

#include "Core/Json/JsonFields.h"
#include "Core/Scene/Scene.h"

namespace tfue::player {

inline Triple plus(const Triple& start, const Triple& step, double times = 1) {
  return {start[0] + step[0] * times, start[1] + step[1] * times, start[2] + step[2] * times};
}

inline Triple minus(const Triple& left, const Triple& right) {
  return plus(left, right, -1);
}

inline Triple scaled(const Triple& vector, double factor) {
  return plus({}, vector, factor);
}

inline double dot(const Triple& left, const Triple& right) {
  return left[0] * right[0] + left[1] * right[1] + left[2] * right[2];
}

inline double length(const Triple& vector) {
  return std::sqrt(dot(vector, vector));
}

inline double distance(const Triple& from, const Triple& to) {
  return length(minus(to, from));
}

/// Roll, pitch and yaw as the engine gives them back: within 180 degrees either way, and the pitch within 90.
inline Triple normalizedAngles(Triple angles) {
  const auto wrap = [](double angle) { return std::fabs(angle) > 180 ? std::remainder(angle, 360) : angle; };
  const double pitch = wrap(angles[1]);
  if (std::fabs(pitch) > 90) return {wrap(angles[0] + 180), std::copysign(180, pitch) - pitch, wrap(angles[2] + 180)};
  return {wrap(angles[0]), pitch, wrap(angles[2])};
}

/// From an array, or from an object whose fields are in this order.
inline Triple tripleOf(const Json& value) {
  Triple triple{};
  for (std::size_t axis = 0; axis < 3 && axis < value.items.size(); ++axis) {
    triple[axis] = value.items[axis].toNumber().value_or(0);
  }
  return triple;
}

inline Json jsonOf(const Triple& triple, const std::array<const char*, 3>& keys = {"x", "y", "z"}) {
  Json value{Json::Kind::Object};
  for (std::size_t axis = 0; axis < 3; ++axis) value.add(keys[axis], Json::number(triple[axis]));
  return value;
}

/// Null if there is no such field.
inline const Json& fieldOf(const Json& object, std::string_view name) {
  static const Json kNull;
  const Json* field = findField(object, name);
  return field ? *field : kNull;
}

}  // namespace tfue::player
