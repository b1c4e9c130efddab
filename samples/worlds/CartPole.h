#pragma once

#include <array>
#include <cmath>
#include <numbers>

#include "SampleArena.h"

#include "Core/Values/Ranges.h"

namespace tfue::samples {

/// Keep a pole upright by pushing its cart left or right. The numbers are those of Gymnasium's CartPole-v1.
class CartPole final : public SoloArena {
 public:
  void reset(std::int32_t seed) override {
    SeededRandom random(static_cast<std::uint64_t>(seed));
    for (double& value : state_) value = random.uniform(-0.05, 0.05);
  }

  Status observe(ObservationWriter& out) override {
    std::array<float, 4> values;
    ranges::transform(state_, values.begin(), [](double value) { return static_cast<float>(value); });
    out.write(values);
    return Done{};
  }

  void act(std::span<const float> action, bool) override { push_ = action[0] > 0 ? force_ : -force_; }
  void release() override { push_ = 0; }

  void tick(double delta) override {
    if (hasFallen()) return;
    auto& [place, speed, angle, spin] = state_;
    const double mass = kCartMass + kPoleMass;
    const double sine = std::sin(angle);
    const double cosine = std::cos(angle);
    const double drive = (push_ + kPoleMass * halfLength_ * spin * spin * sine) / mass;
    const double spinRate =
        (gravity_ * sine - cosine * drive) / (halfLength_ * (4.0 / 3 - kPoleMass * cosine * cosine / mass));
    place += delta * speed;
    speed += delta * (drive - kPoleMass * halfLength_ * spinRate * cosine / mass);
    angle += delta * spin;
    spin += delta * spinRate;
  }

  RewardAndEnding computeReward() override { return {.reward = 1, .ending = terminatedIf(hasFallen())}; }
  Metrics metrics() override { return {{"success", hasFallen() ? 0 : 1}}; }

  std::vector<Sprite> sprites() const override {
    const Point cart{state_[0], 0};
    const Point tip = cart + Point{std::sin(state_[2]), std::cos(state_[2])} * (2 * halfLength_);
    return {Sprite::block({0, -0.15}, {kTrackEnd, 0.03}, kSlate), Sprite::block(cart, {0.25, 0.12}, kBlue),
            Sprite::rod(cart, tip, 0.04, kGold)};
  }

  View overview() const override { return {{0, 0.5}, 5.4, 480, 240}; }

 private:
  static constexpr double kCartMass = 1;
  static constexpr double kPoleMass = 0.1;
  static constexpr double kTrackEnd = 2.4;
  static constexpr double kFallenAngle = 12 * std::numbers::pi / 180;

  AgentDescription declare() const override {
    Field state = Field::box("state", {4});
    state.high = {static_cast<float>(2 * kTrackEnd), kUnbounded, static_cast<float>(2 * kFallenAngle), kUnbounded};
    state.low = {-state.high[0], -kUnbounded, -state.high[2], -kUnbounded};
    return {.name = "cart", .observations = {state}, .actions = {Field::discrete("push", 2)}, .maxSteps = 500};
  }

  std::vector<Setting> settings() override {
    return {{"gravity", {&gravity_, 1}},
            {"pole_length", {&halfLength_, 1}, 0.01},
            {"force", {&force_, 1}},
            {"state", state_}};
  }

  bool hasFallen() const { return std::abs(state_[0]) > kTrackEnd || std::abs(state_[2]) > kFallenAngle; }

  double gravity_ = 9.8;
  double halfLength_ = 0.5;
  double force_ = 10;
  std::array<double, 4> state_{};  ///< The cart's place and speed; the pole's angle and spin.
  double push_ = 0;
};

}  // namespace tfue::samples
