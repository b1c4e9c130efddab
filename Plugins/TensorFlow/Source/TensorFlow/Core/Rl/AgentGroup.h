#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "Core/Rl/AgentHooks.h"
#include "Core/Rl/IndexRange.h"

namespace tfue {

/// The agents of one policy as a batch: every array has one row for each agent.
struct AgentGroup {
  /// Takes the fields from a valid description. The arrays stay empty until `allocate`.
  explicit AgentGroup(const AgentDescription& description);

  std::size_t rows() const { return agents.size(); }
  std::size_t rowBytes(std::size_t field) const { return observationShapes_[field].rowBytes; }
  bool isFloatBox(std::size_t field) const { return observationShapes_[field].isFloatBox; }

  /// Sizes the arrays for the rows, and keeps what they hold.
  void allocate();

  /// Fills a row's observation through the agent's hooks, and its mask if it has still to act.
  Status observe(std::size_t row, Agent& agent);

  /// Zeros, with every choice allowed.
  void clearObservation(std::size_t row);

  bool hasEnded(std::size_t row) const { return terminated[row] != 0 || truncated[row] != 0; }

  /// Before a step: these rows have earned nothing and have not ended, and there are no final rows.
  void clearResults(IndexRange range);
  void clearFinalRows();

  /// Keeps the last observation of a row that has ended.
  void addFinalRow(std::size_t row, Metrics metrics);

  /// Clips a row's boxes to their bounds. Fails on NaN, and on a choice or a bit that does not exist.
  Status prepareAction(std::size_t row);
  std::span<float> action(std::size_t row) { return std::span(actions).subspan(row * actionSize, actionSize); }

  std::string policy;
  std::vector<Field> observationFields;
  std::vector<Field> actionFields;
  std::size_t actionSize = 0;
  std::size_t maskSize = 0;         ///< 0 without masks.
  std::vector<std::size_t> agents;  ///< Each row's index into `Roster::agents`.

  /// For the source of actions to fill before a step. Rows that are not active are ignored.
  std::vector<float> actions;

  // What the last reset or step gave.
  std::vector<std::vector<std::byte>> observations;  ///< One array for each field.
  std::vector<std::uint8_t> masks;
  std::vector<float> rewards;
  std::vector<std::uint8_t> terminated;  ///< Set only by the step of the ending, as is `truncated`.
  std::vector<std::uint8_t> truncated;
  std::vector<std::uint8_t> active;  ///< The next step wants this row's action.

  std::size_t endings = 0;  ///< How many rows are terminated or truncated.

  // These have a row only for each agent that the last step ended, in order.
  std::vector<std::vector<std::byte>> finalObservations;
  std::vector<Metrics> finalMetrics;

 private:
  // What each step needs to know of the fields, in two small arrays: a crowd's fields do not fit the processor's cache.
  struct ObservationShape {
    std::size_t rowBytes = 0;
    bool isFloatBox = false;
  };

  struct ActionRange {
    float low = 0;
    float high = 0;
    bool isChoice = false;
  };

  std::span<std::byte> observation(std::size_t field, std::size_t row) {
    return std::span(observations[field]).subspan(row * rowBytes(field), rowBytes(field));
  }
  void listActionRanges();
  Failure explainAction(std::span<const float> values) const;
  Status readMask(std::size_t row, Agent& agent);

  std::vector<ObservationShape> observationShapes_;
  std::vector<ActionRange> actionRanges_;  ///< One for each value.
};

}  // namespace tfue
