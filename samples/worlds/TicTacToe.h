#pragma once

#include <array>
#include <utility>

#include "SampleArena.h"

namespace tfue::samples {

/// Two players take turns, so each decides on demand. Their script wins or blocks when it can.
class TicTacToe final : public SampleArena {
 public:
  TicTacToe() {
    for (const int mark : {1, -1}) {
      playerOf(mark).game = this;
      playerOf(mark).mark = mark;
    }
  }
  TicTacToe(const TicTacToe&) = delete;
  TicTacToe& operator=(const TicTacToe&) = delete;

  std::vector<SampleAgent*> agents() override { return {&players_[0], &players_[1]}; }
  void tick(double) override {}

  std::vector<Sprite> sprites() const override {
    std::vector<Sprite> sprites;
    for (std::size_t cell = 0; cell < board_.size(); ++cell) {
      const Point centre{static_cast<double>(cell % 3) - 1, 1 - static_cast<double>(cell / 3)};
      sprites.push_back(Sprite::block(centre, {0.46, 0.46}, kSlate));
      sprites.push_back(Sprite::disc(centre, board_[cell] > 0 ? 0.35 : 0.001, kBlue));
      sprites.push_back(Sprite::disc(centre, board_[cell] < 0 ? 0.35 : 0.001, kRed));
    }
    return sprites;
  }

  View overview() const override { return {{}, 3.2, 240, 240}; }

 private:
  using Board = std::array<int, 9>;  ///< 1 for x, -1 for o, and 0 for an empty cell.

  struct Player final : SampleAgent {
    void beforeReset() override { isAsking = false; }

    // Either may move first.
    void reset(std::int32_t seed) override {
      game->board_ = {};
      game->winner_ = 0;
      game->random_ = SeededRandom(static_cast<std::uint64_t>(seed));
      isAsking = (seed % 2 == 0) == (mark > 0);
    }

    bool takeDecisionRequest() override { return std::exchange(isAsking, false); }

    // Its own marks, and then the other's.
    Status observe(ObservationWriter& out) override {
      std::array<float, 18> values{};
      for (std::size_t cell = 0; cell < 9; ++cell) {
        if (game->board_[cell] != 0) values[game->board_[cell] == mark ? cell : 9 + cell] = 1;
      }
      out.write(values);
      return Done{};
    }

    Status mask(std::span<std::uint8_t> allowed) override {
      for (std::size_t cell = 0; cell < 9; ++cell) allowed[cell] = game->board_[cell] == 0 ? 1 : 0;
      return Done{};
    }

    Status chooseAction(std::span<float> action) override {
      double best = -1;
      for (std::size_t cell = 0; cell < 9; ++cell) {
        if (game->board_[cell] != 0) continue;
        const double worth =
            game->random_.uniform() + (game->wouldWin(mark, cell) ? 4 : 0) + (game->wouldWin(-mark, cell) ? 2 : 0);
        if (worth > best) action[0] = static_cast<float>(cell);
        best = (std::max)(best, worth);
      }
      return Done{};
    }

    // A move onto a taken cell loses.
    void act(std::span<const float> action, bool isNew) override {
      if (!isNew) return;
      const auto cell = static_cast<std::size_t>(action[0]);
      if (game->board_[cell] != 0) {
        game->winner_ = -mark;
        return;
      }
      if (game->wouldWin(mark, cell)) game->winner_ = mark;
      game->board_[cell] = mark;
      game->playerOf(-mark).isAsking = true;
    }

    RewardAndEnding computeReward() override {
      const bool isOver = game->winner_ != 0 || ranges::count(game->board_, 0) == 0;
      return {.reward = static_cast<float>(game->winner_ * mark), .ending = terminatedIf(isOver)};
    }

    Metrics metrics() override {
      return {{"success", game->winner_ == mark ? 1 : 0}, {"outcome", game->winner_ * mark}};
    }

    AgentDescription declare() const override {
      return {.name = mark > 0 ? "x" : "o",
              .policy = "player",
              .team = mark > 0 ? "x" : "o",
              .observations = {Field::box("board", {18}, 0, 1)},
              .actions = {Field::discrete("cell", 9)},
              .hasMask = true,
              .decidesOnDemand = true};
    }

    std::vector<Setting> settings() override { return {}; }
    const SampleArena& arena() const override { return *game; }

    TicTacToe* game = nullptr;
    int mark = 0;
    bool isAsking = false;
  };

  Player& playerOf(int mark) { return players_[mark > 0 ? 0 : 1]; }

  bool wouldWin(int mark, std::size_t cell) const {
    static constexpr std::size_t kLines[][3] = {{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {0, 3, 6},
                                                {1, 4, 7}, {2, 5, 8}, {0, 4, 8}, {2, 4, 6}};
    Board after = board_;
    after[cell] = mark;
    return ranges::any_of(
        kLines, [&](const auto& line) { return after[line[0]] + after[line[1]] + after[line[2]] == 3 * mark; });
  }

  std::array<Player, 2> players_;
  Board board_{};
  int winner_ = 0;
  SeededRandom random_;
};

}  // namespace tfue::samples
