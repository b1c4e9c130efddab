#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "Core/Rl/AgentGroup.h"
#include "Core/Rl/AgentHooks.h"

namespace tfue {

using AgentList = std::vector<std::shared_ptr<Agent>>;

/// The most that the observations, masks and actions of one step may hold, so that they fit a frame.
inline constexpr std::size_t kMaxStepBytes = std::size_t{256} << 20;

/// "Agent NAME in arena N: " and the cause.
Failure blameAgent(const std::string& name, std::size_t arena, const Failure& cause);

/// A row, and the agent that has it or had it last. What each step reads comes first, to share a cache line.
struct RosterEntry {
  std::shared_ptr<Agent> hooks;  ///< Null until a spare row is taken.
  std::size_t arena = 0;
  std::size_t team = 0;  ///< Counted over all arenas.
  std::size_t group = 0;
  std::size_t row = 0;
  std::uint32_t maxSteps = 0;
  bool decidesOnDemand = false;
  bool isPresent = false;
  AgentDescription description;

  Failure blame(const Failure& cause) const { return blameAgent(description.name, arena, cause); }
};

/// Who takes part. Each row keeps its arena, team and policy, whichever agent has it.
class Roster {
 public:
  /// For a trainer, whose rows are fixed, with spare ones up to each agent's `capacity`.
  /// Numbers arenas and groups as they first appear, and leaves out the arenas past `arenaLimit`, unless that is 0.
  static Result<Roster> fixed(const AgentList& candidates, std::size_t arenaLimit);

  /// For the agents of one arena in a game, which gets a further row whenever it needs one.
  static Result<Roster> growing(const AgentList& members);

  /// The index of an agent that is present.
  std::optional<std::size_t> find(const Agent& hooks);

  void vacate(std::size_t index);

  /// The indices of the rows that this agent could take.
  std::vector<std::size_t> vacanciesFor(const AgentDescription& newcomer) const;

  /// Whether it belongs to an arena past the limit.
  bool leavesOut(const AgentDescription& newcomer) const;

  /// Gives the agent that vacancy or else a new row, and returns its index. Fails if it does not fit, or cannot grow.
  Result<std::size_t> seat(std::shared_ptr<Agent> hooks, AgentDescription description,
                           std::optional<std::size_t> vacancy);

  /// Whether the agent has the policy name and the fields of the first group.
  bool fitsFirstGroup(const AgentDescription& agent) const;

  /// Where each arena is one row of one group: gives an agent that fits a vacant arena, or the one after the last.
  void seatAlone(std::size_t arena, RosterEntry agent);

  std::vector<RosterEntry> agents;
  std::vector<AgentGroup> groups;
  std::size_t arenaCount = 0;
  std::size_t teamCount = 0;

 private:
  static Result<Roster> of(const AgentList& candidates, std::size_t arenaLimit, bool canGrow);
  Status addRow(RosterEntry agent);
  Status addSpareRows(std::size_t arenaLimit);
  Failure explainNoRoom(const AgentDescription& newcomer) const;

  bool canGrow_ = false;
  bool isAtArenaLimit_ = false;
  std::vector<std::size_t> vacancies_;
  std::unordered_map<const Agent*, std::size_t> indices_;  ///< Made when the first agent leaves.
};

}  // namespace tfue
