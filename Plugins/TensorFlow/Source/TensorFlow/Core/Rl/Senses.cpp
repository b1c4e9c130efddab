#include "Core/Rl/Senses.h"

#include <algorithm>
#include <cmath>

#include "Core/Values/Ranges.h"

namespace tfue {

std::vector<double> rayAngles(std::size_t count, double spreadDegrees) {
  std::vector<double> angles(count);
  for (std::size_t ray = 0; ray < count && count > 1; ++ray) {
    const auto place = static_cast<double>(ray);
    angles[ray] = spreadDegrees >= 360 ? 360 * place / static_cast<double>(count)
                                       : spreadDegrees * (place / static_cast<double>(count - 1) - 0.5);
  }
  return angles;
}

float shareOfRange(float distance, float range) {
  return std::clamp(distance / range, 0.0F, 1.0F);
}

std::optional<KeyPress> keyPressFor(float value, std::span<const MappedKey> keys) {
  auto found = ranges::find_if(keys, [&](MappedKey key) { return !key.isAnalog && key.scale * value > 0; });
  if (found == keys.end()) {
    found = ranges::find_if(keys, [&](MappedKey key) { return key.isAnalog && key.scale * value != 0; });
  }
  if (found == keys.end()) return std::nullopt;
  return KeyPress{static_cast<std::size_t>(found - keys.begin()), value / found->scale};
}

float withPlayerInput(float value, float input, bool isAxis, bool isContinuous) {
  if (!isAxis) return input != 0 ? 1 : value;
  if (isContinuous) return std::abs(input) > std::abs(value) ? std::clamp(input, -1.0F, 1.0F) : value;
  if (value != 0 || std::abs(input) < 0.5F) return value;
  return input > 0 ? 1 : 2;
}

}  // namespace tfue
