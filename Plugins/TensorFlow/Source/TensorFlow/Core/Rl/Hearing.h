#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <deque>
#include <numbers>
#include <span>
#include <vector>

#include "Core/Values/Floats.h"
#include "Core/Values/Result.h"

// What an agent hears of the sounds that a game reports. There is no audio in it: all times are game time.
// Everything is inline, so that the sample worlds can use it in a module that cannot link to the core.

namespace tfue {

/// Forward, right and up, in metres.
using SoundPlace = std::array<double, 3>;

struct ReportedSound {
  SoundPlace place{};
  double loudness = 1;     ///< What a listener at the same place gets.
  double frequency = 440;  ///< In hertz.
  double range = 20;       ///< It fades evenly to nothing at this distance.
  double start = 0;
  double duration = 0;           ///< 0 for a bang, which is heard once.
  const void* source = nullptr;  ///< Who made it. A listener may ignore its own.
};

struct Ear {
  std::size_t directions = 8;  ///< Clockwise from straight ahead, seen from above.
  std::size_t bands = 4;       ///< Their centres go from `lowest` to `highest` in equal ratios.
  double lowest = 100;
  double highest = 6400;

  Status validate() const {
    if (directions >= 1 && bands >= 1 && lowest > 0 && highest > lowest) return Done{};
    return Failure{"its hearing needs a direction, a band, and a highest frequency above a lowest one above 0."};
  }
};

struct Listener {
  SoundPlace place{};
  double yaw = 0;  ///< Radians from forward towards right.
  const void* ignoredSource = nullptr;
};

/// The sounds of a world. Each listener keeps a `Cursor`, so that it hears each once, however rarely it listens.
class SoundLog {
 public:
  /// How long a sound that has ended waits for listeners, in seconds; and how many do.
  static constexpr double kMemory = 10;
  static constexpr std::size_t kMaxSounds = 65'536;

  struct Cursor {
    std::size_t nextSound = 0;
    double time = 0;
  };

  /// A listener that starts here hears only what sounds from now on.
  Cursor cursorAt(double now) const { return {count_, now}; }

  Status report(const ReportedSound& sound) {
    const auto isNumber = [](double value) { return isFinite(static_cast<float>(value)); };
    const std::array values{sound.place[0],  sound.place[1], sound.place[2], sound.loudness,
                            sound.frequency, sound.range,    sound.duration};
    if (!std::all_of(values.begin(), values.end(), isNumber) || sound.loudness < 0 || sound.duration < 0 ||
        sound.frequency <= 0 || sound.range <= 0) {
      return Failure{
          "A sound needs a finite place, a frequency and a range above 0, and no loudness or duration below 0."};
    }
    const auto isOld = [&](const Entry& each) {
      return each.sound.start + each.sound.duration + kMemory < sound.start;
    };
    if (sounds_.size() >= nextSweep_) {
      std::erase_if(sounds_, isOld);
      nextSweep_ = 2 * sounds_.size() + 64;
    }
    if (sounds_.size() == kMaxSounds) sounds_.pop_front();
    sounds_.push_back({sound, count_++});
    return Done{};
  }

  /// Directions x bands: the summed loudness of all that has sounded since the cursor, which moves on to `now`.
  /// A sound between two directions or bands is shared between them.
  std::vector<float> listen(const Ear& ear, const Listener& listener, Cursor& cursor, double now) const {
    std::vector<float> heard(ear.directions * ear.bands);
    for (const Entry& each : sounds_) {
      const ReportedSound& sound = each.sound;
      const double end = sound.start + sound.duration;
      const bool isUnheard = each.number >= cursor.nextSound || end > cursor.time;
      const bool isIgnored = sound.source != nullptr && sound.source == listener.ignoredSource;
      if (isUnheard && !isIgnored && end + kMemory >= now) add(heard, ear, listener, sound);
    }
    cursor = cursorAt(now);
    return heard;
  }

 private:
  struct Entry {
    ReportedSound sound;
    std::size_t number = 0;
  };

  static void add(std::span<float> heard, const Ear& ear, const Listener& listener, const ReportedSound& sound) {
    const double forward = sound.place[0] - listener.place[0];
    const double right = sound.place[1] - listener.place[1];
    const double up = sound.place[2] - listener.place[2];
    const double distance = std::sqrt(forward * forward + right * right + up * up);
    if (distance >= sound.range) return;
    const double level = sound.loudness * (1 - distance / sound.range);

    const double pitch = std::log(sound.frequency / ear.lowest) / std::log(ear.highest / ear.lowest);
    const double band = std::clamp(pitch, 0.0, 1.0) * static_cast<double>(ear.bands - 1);
    const auto lower = static_cast<std::size_t>(band);
    const auto addToDirection = [&](std::size_t direction, double share) {
      const std::span<float> row = heard.subspan(direction % ear.directions * ear.bands, ear.bands);
      const double upperShare = band - static_cast<double>(lower);
      row[lower] += static_cast<float>(level * share * (1 - upperShare));
      if (upperShare > 0) row[lower + 1] += static_cast<float>(level * share * upperShare);
    };

    const auto directions = static_cast<double>(ear.directions);
    if (forward == 0 && right == 0) {  // It has no bearing.
      for (std::size_t direction = 0; direction < ear.directions; ++direction)
        addToDirection(direction, 1 / directions);
      return;
    }
    const double turns = (std::atan2(right, forward) - listener.yaw) / (2 * std::numbers::pi);
    const double bearing = (turns - std::floor(turns)) * directions;
    const double nextShare = bearing - std::floor(bearing);
    addToDirection(static_cast<std::size_t>(bearing), 1 - nextShare);
    addToDirection(static_cast<std::size_t>(bearing) + 1, nextShare);
  }

  std::deque<Entry> sounds_;
  std::size_t count_ = 0;
  std::size_t nextSweep_ = 0;
};

}  // namespace tfue
