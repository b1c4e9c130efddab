#pragma once

#include <array>
#include <cmath>
#include <numbers>

#include "SampleArena.h"

namespace tfue::samples {

/// Swing a pendulum up with a weak motor, and hold it there. The numbers are those of Gymnasium's Pendulum-v1.
class Pendulum final : public SoloArena {
 public:
  void reset(std::int32_t seed) override {
    SeededRandom random(static_cast<std::uint64_t>(seed));
    state_ = {random.uniform(-std::numbers::pi, std::numbers::pi), random.uniform(-1, 1)};
  }

  Status observe(ObservationWriter& out) override {
    const auto [angle, spin] = state_;
    out.write(
        std::array{static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle)), static_cast<float>(spin)});
    return Done{};
  }

  void act(std::span<const float> action, bool) override { torque_ = action[0]; }
  void release() override { torque_ = 0; }

  void tick(double delta) override {
    auto& [angle, spin] = state_;
    cost_ = lean() * lean() + 0.1 * spin * spin + 0.001 * torque_ * torque_;
    spin += (1.5 * gravity_ / length_ * std::sin(angle) + 3 / (mass_ * length_ * length_) * torque_) * delta;
    spin = std::clamp<double>(spin, -kMaxSpin, kMaxSpin);
    angle += spin * delta;
  }

  RewardAndEnding computeReward() override { return {.reward = static_cast<float>(-cost_)}; }
  Metrics metrics() override { return {{"success", std::abs(lean()) < 0.2 ? 1 : 0}}; }

  std::vector<Sprite> sprites() const override {
    const Point tip = Point{-std::sin(state_[0]), std::cos(state_[0])} * length_;
    return {Sprite::rod({}, tip, 0.05, kGold), Sprite::disc({}, 0.1, kBlue)};
  }

  View overview() const override { return {{}, 2.6 * length_, 320, 320}; }

 private:
  static constexpr float kMaxSpin = 8;

  AgentDescription declare() const override {
    Field state = Field::box("state", {3});
    state.low = {-1, -1, -kMaxSpin};
    state.high = {1, 1, kMaxSpin};
    return {
        .name = "pendulum", .observations = {state}, .actions = {Field::box("torque", {1}, -2, 2)}, .maxSteps = 200};
  }

  std::vector<Setting> settings() override {
    return {
        {"gravity", {&gravity_, 1}}, {"mass", {&mass_, 1}, 0.01}, {"length", {&length_, 1}, 0.01}, {"state", state_}};
  }

  double lean() const { return std::remainder(state_[0], 2 * std::numbers::pi); }

  double gravity_ = 10;
  double mass_ = 1;
  double length_ = 1;
  std::array<double, 2> state_{};  ///< The angle from upright, and the spin.
  double torque_ = 0;
  double cost_ = 0;
};

}  // namespace tfue::samples
