#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

// The arithmetic of the engine's sensors and of its input actuator.

namespace tfue {

/// Degrees from straight ahead, left to right. A fan takes in both of its edges; a ring starts straight ahead.
std::vector<double> rayAngles(std::size_t count, double spreadDegrees);

/// How much of its range a distance is, from 0 to 1. What lies beyond, such as the sky, is 1.
float shareOfRange(float distance, float range);

/// A key of a legacy mapping. An action mapping's keys have the scale 1.
struct MappedKey {
  float scale = 1;
  bool isAnalog = false;
};

struct KeyPress {
  std::size_t key = 0;
  float amount = 1;

  bool operator==(const KeyPress&) const = default;
};

/// The key and the amount that give a mapping this value, or nothing if the value is 0 or no key can give it.
/// Prefers a digital key, since the engine puts dead zones and sensitivities on analog ones.
std::optional<KeyPress> keyPressFor(float value, std::span<const MappedKey> keys);

/// An action's value once the player has also given `input` in its step. The strongest input counts, so that a tap
/// between two decisions is not lost. A discrete axis takes less than half way as 0.
float withPlayerInput(float value, float input, bool isAxis, bool isContinuous);

}  // namespace tfue
