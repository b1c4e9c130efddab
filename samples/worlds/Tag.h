#pragma once

#include <array>
#include <string>

#include "SampleArena.h"

#include "Core/Values/Ranges.h"

namespace tfue::samples {

/// Two chasers share a reward for each of three runners that they tag. A tagged runner is out, and the rest play on.
class Tag final : public SampleArena {
 public:
  Tag() {
    for (std::size_t index = 0; index < players_.size(); ++index) {
      players_[index].game = this;
      players_[index].number = index;
    }
  }
  Tag(const Tag&) = delete;
  Tag& operator=(const Tag&) = delete;

  std::vector<SampleAgent*> agents() override {
    std::vector<SampleAgent*> all;
    for (Player& player : players_) all.push_back(&player);
    return all;
  }

  void tick(double delta) override {
    for (Player& player : players_) {
      const double speed = player.isChaser() ? chaserSpeed_ : runnerSpeed_;
      player.place = (player.place + player.heading * (speed * delta)).within(kWall);
      player.newTags = 0;
    }
    for (Player& runner : std::span(players_).subspan(kChasers)) {
      for (Player& chaser : std::span(players_).first(kChasers)) {
        if (runner.isOut || (runner.place - chaser.place).length() > 2 * kRadius) continue;
        runner.isOut = true;
        ++chaser.newTags;
      }
    }
  }

  std::vector<Sprite> sprites() const override {
    std::vector sprites{Sprite::block({}, {kWall + kRadius, kWall + kRadius}, kSlate)};
    for (const Player& player : players_) {
      sprites.push_back(Sprite::disc(player.place, player.isOut ? 0.1 : kRadius, player.isChaser() ? kRed : kBlue));
    }
    return sprites;
  }

  View overview() const override { return {{}, 9.4, 320, 320}; }

 private:
  static constexpr std::size_t kChasers = 2;
  static constexpr std::size_t kRunners = 3;
  static constexpr double kWall = 4;
  static constexpr double kRadius = 0.35;

  struct Player final : SampleAgent {
    bool isChaser() const { return number < kChasers; }

    // Chasers start on the left and runners on the right.
    void reset(std::int32_t seed) override {
      SeededRandom random(static_cast<std::uint64_t>(seed) * (kChasers + kRunners) + number);
      place = {random.uniform(0.5, kWall) * (isChaser() ? -1 : 1), random.uniform(-kWall, kWall)};
      isOut = false;
    }

    // Its own place, and the way to the nearest opponent and to the nearest team-mate.
    Status observe(ObservationWriter& out) override {
      std::array<float, 6> values;
      auto value = values.begin();
      for (const Point point : {place, wayToNearest(!isChaser()), wayToNearest(isChaser())}) {
        *value++ = static_cast<float>(point.x / kWall);
        *value++ = static_cast<float>(point.y / kWall);
      }
      out.write(values);
      return Done{};
    }

    void act(std::span<const float> action, bool) override {
      static constexpr Point kHeadings[] = {{0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}};
      heading = kHeadings[static_cast<int>(action[0])];
    }

    void release() override { heading = {}; }

    RewardAndEnding computeReward() override {
      if (!isChaser()) return {.reward = isOut ? -1 : 0.0025F, .ending = terminatedIf(isOut)};
      return {.reward = -0.0025F,
              .teamReward = static_cast<float>(newTags),
              .ending = terminatedIf(game->tagged() == kRunners)};
    }

    Metrics metrics() override {
      if (!isChaser()) return {{"success", isOut ? 0 : 1}};
      return {{"tags", static_cast<double>(game->tagged())}, {"success", game->tagged() == kRunners ? 1 : 0}};
    }

    AgentDescription declare() const override {
      const std::string side = isChaser() ? "chaser" : "runner";
      return {.name = side + "_" + std::to_string(isChaser() ? number : number - kChasers),
              .policy = side,
              .team = side,
              .observations = {Field::box("places", {6}, -2, 2)},
              .actions = {Field::discrete("move", 5)},
              .maxSteps = 100};
    }

    std::vector<Setting> settings() override {
      if (isChaser()) return {{"chaser_speed", {&game->chaserSpeed_, 1}, 0, 100}};
      return {{"runner_speed", {&game->runnerSpeed_, 1}, 0, 100}};
    }

    const SampleArena& arena() const override { return *game; }

    Point wayToNearest(bool ofChasers) const {
      Point way;
      double least = 4 * kWall;
      for (const Player& other : game->players_) {
        const Point offset = other.place - place;
        if (&other == this || other.isOut || other.isChaser() != ofChasers || offset.length() >= least) continue;
        way = offset;
        least = offset.length();
      }
      return way;
    }

    Tag* game = nullptr;
    std::size_t number = 0;
    Point place;
    Point heading;
    bool isOut = false;
    int newTags = 0;
  };

  std::size_t tagged() const { return static_cast<std::size_t>(ranges::count(players_, true, &Player::isOut)); }

  double chaserSpeed_ = 4;
  double runnerSpeed_ = 3;
  std::array<Player, kChasers + kRunners> players_;
};

}  // namespace tfue::samples
