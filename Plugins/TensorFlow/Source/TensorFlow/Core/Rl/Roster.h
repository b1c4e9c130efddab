#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "Core/Rl/AgentGroup.h"
#include "Core/Rl/AgentHooks.h"

namespace tfue {

using AgentList = std::vector<std::shared_ptr<Agent>>;

/// The most that the observations, masks and actions of one step may hold, so that they fit a frame.
inline constexpr std::size_t kMaxStepBytes = std::size_t{256} << 20;

/// An agent and its places.
struct RosterEntry {
  std::shared_ptr<Agent> hooks;
  AgentDescription description;
  std::size_t arena = 0;
  std::size_t team = 0;  ///< Counted over all arenas.
  std::size_t group = 0;
  std::size_t row = 0;

  /// "Agent NAME in arena N: " and the cause.
  Failure blame(const Failure& cause) const;
};

/// Who takes part, fixed for as long as a trainer or a policy drives them.
struct Roster {
  /// Numbers arenas and groups as they first appear, and leaves out the arenas past `arenaLimit`, unless that is 0.
  static Result<Roster> of(const AgentList& candidates, std::size_t arenaLimit = 0);

  std::vector<RosterEntry> agents;
  std::vector<AgentGroup> groups;
  std::size_t arenaCount = 0;
  std::size_t teamCount = 0;
};

}  // namespace tfue
