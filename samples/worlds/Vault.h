#pragma once

#include <array>
#include <cmath>

#include "SampleArena.h"

namespace tfue::samples {

/// The vault opens when four plates, far apart, have been stepped on in order. That is the only reward, and random
/// play all but never earns it. The agent has a script that does, to record demonstrations from.
class Vault final : public SoloArena {
 public:
  void reset(std::int32_t seed) override {
    SeededRandom random(static_cast<std::uint64_t>(seed));
    const auto anywhere = [&] { return Point{random.uniform(-kWall, kWall), random.uniform(-kWall, kWall)}; };
    Point last = place_ = anywhere();
    for (Point& plate : plates_) {
      do plate = anywhere();
      while ((plate - last).length() < kLeastSpacing);
      last = plate;
    }
    pressed_ = 0;
  }

  Status observe(ObservationWriter& out) override {
    const Point way = wayToPlate() * (1 / kWall);
    const Point own = place_ * (1 / kWall);
    out.write(std::array{static_cast<float>(way.x), static_cast<float>(way.y), static_cast<float>(own.x),
                         static_cast<float>(own.y), static_cast<float>(pressed_) / static_cast<float>(plates_.size())});
    return Done{};
  }

  // Along the axis on which the plate is further away.
  Status chooseAction(std::span<float> action) override {
    const Point way = wayToPlate();
    action[0] = std::abs(way.y) > std::abs(way.x) ? (way.y > 0 ? 1.0F : 2.0F) : (way.x > 0 ? 3.0F : 4.0F);
    return Done{};
  }

  void act(std::span<const float> action, bool) override {
    static constexpr Point kHeadings[] = {{0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}};
    heading_ = kHeadings[static_cast<int>(action[0])];
  }

  void release() override { heading_ = {}; }

  void tick(double delta) override {
    place_ = (place_ + heading_ * (kSpeed * delta)).within(kWall);
    if (!isOpen() && wayToPlate().length() < plateRadius_) ++pressed_;
  }

  RewardAndEnding computeReward() override {
    return {.reward = isOpen() ? 1.0F : 0.0F, .ending = terminatedIf(isOpen())};
  }
  Metrics metrics() override { return {{"success", isOpen() ? 1 : 0}, {"plates", static_cast<double>(pressed_)}}; }

  std::vector<Sprite> sprites() const override {
    std::vector sprites{Sprite::block({}, {kWall + 0.5, kWall + 0.5}, kSlate)};
    for (std::size_t index = 0; index < plates_.size(); ++index) {
      sprites.push_back(Sprite::disc(plates_[index], index == pressed_ ? plateRadius_ : 0.1, kGold));
    }
    sprites.push_back(Sprite::disc(place_, 0.3, kBlue));
    return sprites;
  }

  View overview() const override { return {{}, 9.6, 320, 320}; }

 private:
  static constexpr double kWall = 4;
  static constexpr double kLeastSpacing = 4;
  static constexpr double kSpeed = 5;

  AgentDescription declare() const override {
    return {.name = "thief",
            .observations = {Field::box("view", {5}, -2, 2)},
            .actions = {Field::discrete("move", 5)},
            .maxSteps = 150};
  }

  std::vector<Setting> settings() override { return {{"plate_radius", {&plateRadius_, 1}, 0.2, 10}}; }

  bool isOpen() const { return pressed_ == plates_.size(); }
  Point wayToPlate() const { return isOpen() ? Point{} : plates_[pressed_] - place_; }

  double plateRadius_ = 0.5;
  std::array<Point, 4> plates_;
  std::size_t pressed_ = 0;
  Point place_;
  Point heading_;
};

}  // namespace tfue::samples
