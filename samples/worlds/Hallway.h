#pragma once

#include <array>

#include "SampleArena.h"

namespace tfue::samples {

/// A sign at the start of a corridor says which way to turn at its end, from where it cannot be seen.
/// An agent with no memory can only guess.
class Hallway final : public SoloArena {
 public:
  void reset(std::int32_t seed) override {
    SeededRandom random(static_cast<std::uint64_t>(seed));
    sign_ = random.uniform(0, 1) < 0.5 ? 1 : -1;
    place_ = turn_ = 0;
  }

  Status observe(ObservationWriter& out) override {
    out.write(std::array{static_cast<float>(place_ == 0 ? sign_ : 0), isAtEnd() ? 1.0F : 0.0F});
    return Done{};
  }

  Status mask(std::span<std::uint8_t> allowed) override {
    allowed[kForward] = isAtEnd() ? 0 : 1;
    allowed[kLeft] = allowed[kRight] = isAtEnd() ? 1 : 0;
    return Done{};
  }

  void act(std::span<const float> action, bool isNew) override {
    if (!isNew) return;
    const auto choice = static_cast<std::size_t>(action[0]);
    if (isAtEnd() && choice != kForward) turn_ = choice == kLeft ? 1 : -1;
    if (!isAtEnd() && choice == kForward) ++place_;
  }

  void tick(double) override {}

  RewardAndEnding computeReward() override {
    return {.reward = static_cast<float>(turn_ * sign_), .ending = terminatedIf(turn_ != 0)};
  }
  Metrics metrics() override { return {{"success", turn_ == sign_ ? 1 : 0}}; }

  std::vector<Sprite> sprites() const override {
    const double share = (std::min)(place_ / length_, 1.0);
    return {Sprite::block({0, 0}, {kHalfLength + 0.4, 0.4}, kSlate),
            Sprite::block({kHalfLength, 0}, {0.4, 1.9}, kSlate), Sprite::disc({-kHalfLength, 0.8 * sign_}, 0.25, kGold),
            Sprite::disc({kHalfLength * (2 * share - 1), 1.5 * turn_}, 0.3, kBlue)};
  }

  View overview() const override { return {{0, 0}, 10, 480, 240}; }

 private:
  static constexpr std::size_t kForward = 0;
  static constexpr std::size_t kLeft = 1;
  static constexpr std::size_t kRight = 2;
  static constexpr double kHalfLength = 4;

  AgentDescription declare() const override {
    return {.name = "walker",
            .observations = {Field::box("view", {2}, -1, 1)},
            .actions = {Field::discrete("move", 3)},
            .hasMask = true,
            .maxSteps = 200};
  }

  std::vector<Setting> settings() override { return {{"length", {&length_, 1}, 1, 100}}; }

  bool isAtEnd() const { return place_ >= length_; }

  double length_ = 10;  ///< In steps.
  int sign_ = 1;        ///< 1 for left and -1 for right, as is `turn_`, which is 0 until the agent has turned.
  int turn_ = 0;
  int place_ = 0;
};

}  // namespace tfue::samples
