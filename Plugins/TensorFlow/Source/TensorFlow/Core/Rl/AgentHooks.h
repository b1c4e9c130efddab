#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "Core/Rl/Field.h"
#include "Core/Values/Result.h"
#include "Core/Values/Tensor.h"

// What a game implements. Everything here is inline or virtual, so a module that cannot link to the core can use it.

namespace tfue {

/// Numbers that a trainer may read and set.
struct ExposedProperty {
  std::string name;
  std::size_t size = 1;

  bool operator==(const ExposedProperty&) const = default;
};

struct AgentDescription {
  std::string name;
  std::string policy = "agent";  ///< Agents of one policy have the same fields, and are batched.
  std::string arena;             ///< Agents of one arena reset together. Empty: an arena of its own.
  std::string team;              ///< Agents of one arena and team share `RewardAndEnding::teamReward`.
  std::vector<Field> observations;
  std::vector<Field> actions;
  bool hasMask = false;
  std::uint32_t maxSteps = 0;  ///< The episode is truncated after this many steps; 0 for never.
  std::vector<ExposedProperty> properties;

  /// It decides only when `takeDecisionRequest` says so, and `maxSteps` counts its decisions.
  bool decidesOnDemand = false;

  /// For a trainer: the most agents with this arena, team and policy at once. 0: as many as there are at the start.
  std::uint32_t capacity = 0;
};

/// In rising order of precedence.
// This wide, so that GCC returns a RewardAndEnding in registers, and does not stall on the stack.
enum class Ending : std::uint64_t {
  None,
  Truncated,   ///< The episode is cut short, though the task could go on.
  Terminated,  ///< The task has ended, in success or failure.
  WholeArena,  ///< Terminates every agent of the arena.
};

inline Ending terminatedIf(bool isOver) {
  return isOver ? Ending::Terminated : Ending::None;
}

/// What one tick brought.
struct RewardAndEnding {
  float reward = 0;
  float teamReward = 0;
  Ending ending = Ending::None;
};

inline RewardAndEnding sumOf(const RewardAndEnding& one, const RewardAndEnding& other) {
  return {one.reward + other.reward, one.teamReward + other.teamReward, std::max<Ending>(one.ending, other.ending)};
}

/// Takes an observation: one `write` for each field, in the declared order. A mistake fails the step.
class ObservationWriter {
 public:
  virtual void write(std::span<const float> values) = 0;
  virtual void write(std::span<const std::uint8_t> bytes) = 0;

  /// Bytes that are made in their place.
  virtual void writePicture(const TensorRecipe& picture) = 0;

 protected:
  ~ObservationWriter() = default;
};

/// Why a camera fails in a game that has no graphics.
inline constexpr char kCannotRender[] =
    "its camera cannot render, because the game runs without graphics. Start the game with -RenderOffScreen in place "
    "of -nullrhi (graphics=True, if Python launches it).";

using Metrics = std::map<std::string, double>;

/// The hooks that serve training and in-engine policies alike. All run on the game thread.
/// A Failure is a sentence without the agent's name, which the caller adds.
class Agent {
 public:
  virtual ~Agent() = default;

  /// Asked once, when a trainer or a policy takes over. Only this Failure names the agent itself.
  virtual Result<AgentDescription> describe() = 0;

  /// For all agents of an arena, before any is reset: forget what one's `reset` may set on another.
  virtual void beforeReset() {}

  /// Starts an episode. All agents of an arena get the same seed, and all reset before any observes.
  virtual void reset(std::int32_t seed) = 0;

  /// Asked after each step and reset. An agent that is out of play, such as one that has died, is not observed and
  /// does not act. Its episode goes on, and so do its rewards and its team's.
  virtual bool isInPlay() { return true; }

  /// With `decidesOnDemand`, after `isInPlay`: whether it has asked for a decision since this was last called.
  virtual bool takeDecisionRequest() { return false; }

  virtual Status observe(ObservationWriter& out) = 0;

  /// With `hasMask`, after `observe`: clears the entries of forbidden choices. There is one, set, for each choice of
  /// each discrete action value, in order.
  virtual Status mask(std::span<std::uint8_t> /*allowed*/) { return Done{}; }

  /// With neither a trainer nor a policy: the game's own choice for the last observation. `action` holds zeros.
  virtual Status chooseAction(std::span<float> /*action*/) { return Failure{"it has no logic of its own to act by."}; }

  /// After each tick of such an action: adds what the player did in that tick, for the recording.
  virtual void readInput(std::span<float> /*action*/) {}

  /// Before each tick of the action; `isNew` on the first. The values are all fields' in order, within their bounds.
  virtual void act(std::span<const float> action, bool isNew) = 0;

  /// After each tick. An agent that ends is observed at once, and gets no more hooks until it is reset.
  virtual RewardAndEnding computeReward() = 0;

  /// Asked once the step's ticks are over. The step goes on, tick by tick, while any agent says yes.
  virtual bool isActionRunning() { return false; }

  /// No action follows at once, so let go of held inputs: the agent waits for others, has ended, or is left alone.
  virtual void release() {}

  /// The game's own measures of the episode that has just ended.
  virtual Metrics metrics() { return {}; }

  /// `index` is into the description's properties, and `values` has that property's size.
  virtual Status readProperty(std::size_t /*index*/, std::span<double> /*values*/) { return Done{}; }
  virtual Status writeProperty(std::size_t /*index*/, std::span<const double> /*values*/) { return Done{}; }

  /// A picture of the arena for people: height x width x 3 bytes.
  virtual Result<Tensor> render() { return Failure{"it has no camera to render with."}; }
};

}  // namespace tfue
