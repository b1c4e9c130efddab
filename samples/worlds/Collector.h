#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "SampleArena.h"

#include "Core/Values/Ranges.h"

namespace tfue::samples {

/// Gather gold coins and avoid red hazards, seen through a camera above the agent and a ring of rays.
/// It moves by two axes and a dash button. Walking into a wall, and dashing while it recharges, are masked.
class Collector final : public SoloArena {
 public:
  void reset(std::int32_t seed) override {
    random_ = SeededRandom(static_cast<std::uint64_t>(seed));
    place_ = {random_.uniform(-2, 2), random_.uniform(-2, 2)};
    for (Point& item : items_) item = freePlace();
    recharge_ = reward_ = 0;
    coins_ = 0;
  }

  Status observe(ObservationWriter& out) override {
    if (!canRender) return Failure{kCannotRender};
    paint(sprites(), {place_, 12, kCameraWidth, kCameraHeight}, pixels_);
    out.write(pixels_);
    std::array<float, 3 * kRays> rays{};
    for (std::size_t ray = 0; ray < kRays; ++ray) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(ray) / kRays;
      cast({std::cos(angle), std::sin(angle)}, std::span(rays).subspan(3 * ray, 3));
    }
    out.write(rays);
    return Done{};
  }

  Status mask(std::span<std::uint8_t> allowed) override {
    const std::array isAllowed{true, (place_.y < kWall), (place_.y > -kWall),  // MoveForward
                               true, (place_.x < kWall), (place_.x > -kWall),  // MoveRight
                               true, (recharge_ <= 0)};                        // Dash
    ranges::copy(isAllowed, allowed.begin());
    return Done{};
  }

  void act(std::span<const float> action, bool) override {
    heading_ = {inputOfChoice(action[1]), inputOfChoice(action[0])};
    if (action[2] > 0 && recharge_ <= 0) recharge_ = kRechargeTime;
  }

  void release() override { heading_ = {}; }

  void tick(double delta) override {
    const bool isDashing = recharge_ > kRechargeTime - kDashTime;
    place_ = (place_ + heading_ * (speed_ * (isDashing ? 2.5 : 1) * delta)).within(kWall);
    recharge_ -= delta;
    reward_ = 0;
    for (std::size_t item = 0; item < itemsInPlay(); ++item) {
      if ((items_[item] - place_).length() > radiusOf(item) + kRadius) continue;
      reward_ += item < kCoins ? 1 : -1;
      coins_ += item < kCoins ? 1 : 0;
      items_[item] = freePlace();
    }
  }

  RewardAndEnding computeReward() override { return {.reward = static_cast<float>(reward_)}; }
  Metrics metrics() override { return {{"coins", coins_}, {"success", coins_ >= 10 ? 1 : 0}}; }

  std::vector<Sprite> sprites() const override {
    std::vector sprites{Sprite::block({}, {kWall + kRadius, kWall + kRadius}, kSlate)};
    for (std::size_t item = 0; item < items_.size(); ++item) {
      sprites.push_back(
          Sprite::disc(items_[item], item < itemsInPlay() ? radiusOf(item) : 0, item < kCoins ? kGold : kRed));
    }
    sprites.push_back(Sprite::disc(place_, kRadius, kBlue));
    return sprites;
  }

  View overview() const override { return {{}, 11.4, 320, 320}; }

 private:
  static constexpr int kCameraWidth = 48;
  static constexpr int kCameraHeight = 36;
  static constexpr std::size_t kRays = 16;
  static constexpr std::size_t kCoins = 6;
  static constexpr std::size_t kMaxHazards = 6;
  static constexpr double kWall = 5;
  static constexpr double kRadius = 0.35;
  static constexpr double kDashTime = 0.2;
  static constexpr double kRechargeTime = 1.5;

  AgentDescription declare() const override {
    Field camera = Field::bytes("camera", {kCameraHeight, kCameraWidth, 3});
    camera.needsGraphics = true;
    Field input = Field::multiDiscrete("input", {3, 3, 2});
    input.inputs = {"MoveForward", "MoveRight", "Dash"};
    return {.name = "collector",
            .observations = {camera, Field::box("rays", {3 * kRays}, 0, 1)},
            .actions = {input},
            .hasMask = true,
            .maxSteps = 100};
  }

  std::vector<Setting> settings() override {
    return {{"speed", {&speed_, 1}, 0, 100},
            {"coin_radius", {&coinRadius_, 1}, 0.01, 2},
            {"hazards", {&hazards_, 1}, 0, kMaxHazards},
            {"ray_length", {&rayLength_, 1}, 0.001, 100}};
  }

  std::size_t itemsInPlay() const { return kCoins + static_cast<std::size_t>(hazards_); }
  double radiusOf(std::size_t item) const { return item < kCoins ? coinRadius_ : 0.4; }

  Point freePlace() {
    while (true) {
      const Point place{random_.uniform(-4.5, 4.5), random_.uniform(-4.5, 4.5)};
      if ((place - place_).length() > coinRadius_ + 1) return place;
    }
  }

  /// The share of its length that a ray travels, and whether it ends on a coin or on a hazard.
  void cast(Point direction, std::span<float> hit) const {
    double distance = rayLength_;
    for (const auto& [from, along] : {std::pair(place_.x, direction.x), std::pair(place_.y, direction.y)}) {
      if (std::abs(along) > 1e-9)
        distance = std::fmin(distance, (std::copysign(kWall + kRadius, along) - from) / along);
    }
    for (std::size_t item = 0; item < itemsInPlay(); ++item) {
      const Point offset = items_[item] - place_;
      const double ahead = offset.dot(direction);
      const double overlap = radiusOf(item) * radiusOf(item) - (offset.dot(offset) - ahead * ahead);
      if (ahead < 0 || overlap < 0 || ahead - std::sqrt(overlap) >= distance) continue;
      distance = std::fmax(0.0, ahead - std::sqrt(overlap));
      hit[1] = item < kCoins ? 1.0F : 0.0F;
      hit[2] = 1 - hit[1];
    }
    hit[0] = static_cast<float>(distance / rayLength_);
  }

  double speed_ = 4.5;
  double coinRadius_ = 0.45;
  double hazards_ = 2;
  double rayLength_ = 8;
  SeededRandom random_;
  Point place_;
  Point heading_;
  std::array<Point, kCoins + kMaxHazards> items_{};  ///< The coins, then the hazards.
  double recharge_ = 0;
  double reward_ = 0;
  int coins_ = 0;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace tfue::samples
