#pragma once

#include <array>

#include "Core/Rl/Hearing.h"
#include "SampleArena.h"

namespace tfue::samples {

/// In the dark, a high chime marks the way out and a low hum a pit. The agent has only its ears.
class Chimes final : public SoloArena {
 public:
  void reset(std::int32_t seed) override {
    SeededRandom random(static_cast<std::uint64_t>(seed));
    place_ = {};
    for (Point* spot : {&exit_, &pit_}) {
      do *spot = {random.uniform(-kWall, kWall), random.uniform(-kWall, kWall)};
      while (spot->length() < 2 || (spot == &pit_ && (pit_ - exit_).length() < 2));
    }
    cursor_ = sounds_.cursorAt(time_);
  }

  Status observe(ObservationWriter& out) override {
    for (const auto& [spot, hertz] : {std::pair{exit_, 2000.0}, std::pair{pit_, 100.0}}) {
      const Status reported = sounds_.report({.place = placeOf(spot), .frequency = hertz, .range = 12, .start = time_});
      if (!reported) return reported;
    }
    out.write(sounds_.listen(kEar, {placeOf(place_)}, cursor_, time_));
    return Done{};
  }

  void act(std::span<const float> action, bool) override {
    static constexpr Point kHeadings[] = {{0, 1}, {1, 0}, {0, -1}, {-1, 0}};
    heading_ = kHeadings[static_cast<int>(action[0])];
  }

  void release() override { heading_ = {}; }

  void tick(double delta) override {
    time_ += delta;
    place_ = (place_ + heading_ * (5 * delta)).within(kWall);
  }

  RewardAndEnding computeReward() override {
    return {.reward = isAt(exit_)  ? 1.0F
                      : isAt(pit_) ? -1.0F
                                   : 0.0F,
            .ending = terminatedIf(isAt(exit_) || isAt(pit_))};
  }

  Metrics metrics() override { return {{"success", isAt(exit_) ? 1 : 0}}; }

  std::vector<Sprite> sprites() const override {
    return {Sprite::block({}, {kWall + kReach, kWall + kReach}, kSlate), Sprite::disc(exit_, kReach, kGold),
            Sprite::disc(pit_, kReach, kRed), Sprite::disc(place_, 0.3, kBlue)};
  }

  View overview() const override { return {{}, 10, 320, 320}; }

 private:
  static constexpr double kWall = 4;
  static constexpr double kReach = 0.7;
  static constexpr Ear kEar{.directions = 4, .bands = 2, .lowest = 100, .highest = 2000};

  /// The agent faces up.
  static SoundPlace placeOf(Point point) { return {point.y, point.x, 0}; }

  AgentDescription declare() const override {
    return {.name = "listener",
            .observations = {Field::box("hearing", {4, 2}, 0, 2)},
            .actions = {Field::discrete("move", 4)},
            .maxSteps = 60};
  }

  std::vector<Setting> settings() override { return {}; }

  bool isAt(Point spot) const { return (spot - place_).length() < kReach; }

  SoundLog sounds_;
  SoundLog::Cursor cursor_;
  double time_ = 0;
  Point place_;
  Point heading_;
  Point exit_;
  Point pit_;
};

}  // namespace tfue::samples
