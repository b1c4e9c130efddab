#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "Core/Policy/PolicyFile.h"
#include "Core/Rl/SeededRandom.h"

namespace tfue {

/// The decisions that one network makes in one run: `add` each agent, `run`, and read each `action`.
/// One thread at a time, but any thread.
class PolicyBatch {
 public:
  PolicyBatch(std::shared_ptr<const OnnxModel> model, PolicyLayout layout);

  const OnnxModel& model() const { return *model_; }
  const PolicyLayout& layout() const { return layout_; }

  /// Copies a row of a group that fits the layout, and returns its row here. With `random` its action is sampled.
  /// `state` has the layout's size: zeros at an episode's start, and then the agent's last `nextState`.
  std::size_t add(const AgentGroup& group, std::size_t row, std::span<const float> state, SeededRandom* random);

  /// Decides for the rows that were added since the last run.
  void run();

  /// Of the last run.
  const Status& status() const { return status_; }
  std::span<const float> action(std::size_t row) const {
    return std::span(actions_).subspan(row * actionSize_, actionSize_);
  }
  std::span<const float> nextState(std::size_t row) const {
    return std::span(nextStates_).subspan(row * layout_.stateSize, layout_.stateSize);
  }

 private:
  /// One input of the model.
  struct Column {
    std::string name;
    ElementType type = ElementType::Float32;
    Shape rowShape;
    std::vector<std::byte> bytes;
  };

  void addNoise(std::size_t row, SeededRandom& random);
  Status runRows(std::size_t first, std::size_t count);

  std::shared_ptr<const OnnxModel> model_;
  PolicyLayout layout_;
  std::string output_;
  std::string stateOutput_;
  std::size_t actionSize_;
  bool takesOneRow_ = false;
  std::vector<Column> columns_;  ///< The observations, then the masks and the state, if there are any.
  std::vector<float> noise_;     ///< Empty unless a row is sampled.
  std::vector<float> actions_;
  std::vector<float> nextStates_;
  std::size_t rows_ = 0;
  Status status_ = Done{};
};

}  // namespace tfue
