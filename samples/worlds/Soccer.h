#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "SampleArena.h"

namespace tfue::samples {

/// Two against two, up to the first goal. A player kicks the ball by running into it. A tackle takes the tackler and
/// its victim out of play until they respawn at their own goals, the victim later.
class Soccer final : public SampleArena {
 public:
  Soccer() {
    for (std::size_t index = 0; index < players_.size(); ++index) {
      players_[index].game = this;
      players_[index].number = index;
    }
  }
  Soccer(const Soccer&) = delete;
  Soccer& operator=(const Soccer&) = delete;

  std::vector<SampleAgent*> agents() override {
    std::vector<SampleAgent*> all;
    for (Player& player : players_) all.push_back(&player);
    return all;
  }

  void tick(double delta) override {
    for (Player& player : players_) player.move(delta);
    resolveTackles();
    kick();
    const double before = ball_.x;
    roll(delta);
    progress_ = (ball_.x - before) / kPitch.x;
  }

  std::vector<Sprite> sprites() const override {
    std::vector sprites{Sprite::block({}, kPitch + Point{kRadius, kRadius}, kSlate),
                        Sprite::block({-kPitch.x - kRadius, 0}, {0.1, kHalfGoal}, kBlue),
                        Sprite::block({kPitch.x + kRadius, 0}, {0.1, kHalfGoal}, kRed)};
    for (const Player& player : players_) {
      sprites.push_back(Sprite::disc(player.place, player.isDown() ? 0.1 : kRadius, player.side() > 0 ? kBlue : kRed));
    }
    sprites.push_back(Sprite::disc(ball_, 0.2, kGold));
    return sprites;
  }

  View overview() const override { return {{}, 11.4, 480, 300}; }

 private:
  static constexpr Point kPitch{5, 3};  ///< From the centre to a corner.
  static constexpr double kHalfGoal = 1.8;
  static constexpr double kRadius = 0.35;
  static constexpr double kKickReach = 0.6;
  static constexpr double kTackleReach = 0.8;
  static constexpr double kRunSpeed = 4;
  static constexpr double kKickSpeed = 7;
  static constexpr double kBallDrag = 1.5;  ///< Per second.

  /// It sees and moves as if it played from left to right, so one policy fits both teams.
  struct Player final : SampleAgent {
    double side() const { return number < 2 ? 1 : -1; }
    bool isDown() const { return downFor > 0; }

    void reset(std::int32_t seed) override {
      SeededRandom random(static_cast<std::uint64_t>(seed) * 5 + number);
      place = Point{random.uniform(-kPitch.x, -1), random.uniform(-kPitch.y, kPitch.y)} * side();
      downFor = 0;
      falls = 0;
      if (number == 0) game->kickOff(seed);
    }

    bool isInPlay() override { return !isDown(); }

    Status observe(ObservationWriter& out) override {
      std::array<float, 15> values;
      auto value = values.begin();
      const auto add = [&](Point point, double scale) {
        *value++ = static_cast<float>(point.x * side() / scale);
        *value++ = static_cast<float>(point.y * side() / scale);
      };
      add(place, kPitch.x);
      add(game->ball_ - place, kPitch.x);
      add(game->ballVelocity_, kKickSpeed);
      const Player& first = game->players_[number ^ 2];
      const Player& second = game->players_[number ^ 3];
      const bool isFirstNearer = distanceTo(first) <= distanceTo(second);
      const Player& mate = game->players_[number ^ 1];
      for (const Player* other : {&mate, isFirstNearer ? &first : &second, isFirstNearer ? &second : &first}) {
        add(other->isDown() ? Point{} : other->place - place, kPitch.x);
        *value++ = other->isDown() ? 0.0F : 1.0F;
      }
      out.write(values);
      return Done{};
    }

    void act(std::span<const float> action, bool isNew) override {
      static constexpr double kSlant = 0.7071067811865476;
      static constexpr Point kHeadings[] = {{0, 0},
                                            {1, 0},
                                            {kSlant, kSlant},
                                            {0, 1},
                                            {-kSlant, kSlant},
                                            {-1, 0},
                                            {-kSlant, -kSlant},
                                            {0, -1},
                                            {kSlant, -kSlant},
                                            {0, 0}};
      const auto choice = static_cast<std::size_t>(action[0]);
      heading = kHeadings[choice] * side();
      isTackling = isNew && choice == 9;
    }

    void release() override {
      heading = {};
      isTackling = false;
    }

    // One player reports for its team, and goes on doing so while it is down.
    RewardAndEnding computeReward() override {
      const double reward = number % 2 == 0 ? (game->goal_ + game->shaping_ * game->progress_) * side() : 0;
      return {.teamReward = static_cast<float>(reward), .ending = terminatedIf(game->goal_ != 0)};
    }

    Metrics metrics() override {
      const double outcome = game->goal_ == 0 ? 0 : game->goal_ * side();
      return {{"success", outcome > 0 ? 1 : 0}, {"outcome", outcome}, {"falls", falls}};
    }

    AgentDescription declare() const override {
      const std::string team = side() > 0 ? "blue" : "red";
      return {.name = team + "_" + std::to_string(number % 2),
              .policy = "player",
              .team = team,
              .observations = {Field::box("pitch", {15}, -2.2F, 2.2F)},
              .actions = {Field::discrete("move", 10)},
              .maxSteps = 150};
    }

    std::vector<Setting> settings() override {
      return {{"shaping", {&game->shaping_, 1}, 0, 10}, {"respawn_time", {&game->respawnTime_, 1}, 0.01, 100}};
    }

    const SampleArena& arena() const override { return *game; }

    double distanceTo(const Player& other) const { return other.isDown() ? 100 : (other.place - place).length(); }

    void move(double delta) {
      if (!isDown()) {
        place = onPitch(place + heading * (kRunSpeed * delta));
      } else if (downFor -= delta; !isDown()) {
        place = Point{-kPitch.x, number % 2 == 0 ? 1.0 : -1.0} * side();
      }
    }

    Soccer* game = nullptr;
    std::size_t number = 0;
    Point place;
    Point heading;
    double downFor = 0;  ///< Seconds until it respawns.
    int falls = 0;
    bool isTackling = false;
  };

  static Point onPitch(Point point) {
    return {std::clamp(point.x, -kPitch.x, kPitch.x), std::clamp(point.y, -kPitch.y, kPitch.y)};
  }

  void kickOff(std::int32_t seed) {
    SeededRandom random(static_cast<std::uint64_t>(seed) * 5 + 4);
    ball_ = {random.uniform(-1, 1), random.uniform(-2, 2)};
    ballVelocity_ = {};
    goal_ = 0;
  }

  // All are found before any falls, so that the players' order favours no team.
  void resolveTackles() {
    std::array<double, 4> downFor{};
    for (const Player& tackler : players_) {
      for (const Player& victim : players_) {
        const bool isHit = tackler.isTackling && !tackler.isDown() && tackler.side() != victim.side() &&
                           tackler.distanceTo(victim) < kTackleReach;
        if (!isHit) continue;
        downFor[victim.number] = respawnTime_;
        downFor[tackler.number] = (std::max)(downFor[tackler.number], respawnTime_ / 2);
      }
    }
    for (Player& player : players_) {
      if (downFor[player.number] == 0) continue;
      player.downFor = downFor[player.number];
      ++player.falls;
    }
  }

  void kick() {
    Point sum;
    for (const Player& player : players_) {
      if (!player.isDown() && (ball_ - player.place).length() < kKickReach) sum = sum + player.heading;
    }
    if (sum.length() > 1e-6) ballVelocity_ = sum * (kKickSpeed / sum.length());
  }

  void roll(double delta) {
    ball_ = ball_ + ballVelocity_ * delta;
    ballVelocity_ = ballVelocity_ * std::exp(-kBallDrag * delta);
    if (std::abs(ball_.x) > kPitch.x && std::abs(ball_.y) < kHalfGoal) goal_ = ball_.x > 0 ? 1 : -1;
    if (std::abs(ball_.x) > kPitch.x) ballVelocity_.x = -ballVelocity_.x;
    if (std::abs(ball_.y) > kPitch.y) ballVelocity_.y = -ballVelocity_.y;
    ball_ = onPitch(ball_);
  }

  double shaping_ = 0.3;    ///< The reward for moving the ball from the centre to the opponents' end.
  double respawnTime_ = 2;  ///< A victim's, in seconds.
  std::array<Player, 4> players_;
  Point ball_;
  Point ballVelocity_;
  double progress_ = 0;  ///< Of the ball in the last tick, towards red's goal.
  int goal_ = 0;         ///< 1 if blue has scored, and -1 if red has.
};

}  // namespace tfue::samples
