#include "Core/Rl/Roster.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

constexpr std::size_t kMaxSpareRows = 100'000;

Status validateDescription(const AgentDescription& description) {
  if (const Status valid = validateFields(description.observations); !valid) {
    return Failure{"of its observations, " + valid.failure().message};
  }
  if (const Status valid = validateFields(description.actions); !valid) {
    return Failure{"of its actions, " + valid.failure().message};
  }
  if (ranges::any_of(description.actions, [](const Field& field) { return field.type != ElementType::Float32; })) {
    return Failure{"an action cannot be a box of bytes."};
  }
  if (ranges::any_of(description.actions, [](const Field& field) { return field.isEntityList; })) {
    return Failure{"a list of entities can only be observed."};
  }
  if (description.capacity > kMaxSpareRows) {
    return Failure{"its Max Agents is over the limit of " + std::to_string(kMaxSpareRows) + "."};
  }
  return Done{};
}

bool haveSameFields(const AgentDescription& one, const AgentDescription& other) {
  return one.observations == other.observations && one.actions == other.actions && one.hasMask == other.hasMask;
}

Status validateLikeness(const AgentDescription& own, const AgentDescription& first) {
  if (haveSameFields(own, first)) return Done{};
  return Failure{"its observations, actions or masks differ from those of " + first.name +
                 ", though both have the policy '" + own.policy + "'. Give them different policy names."};
}

/// Agents with the same key can take each other's rows.
auto keyOf(const AgentDescription& agent) {
  return std::tie(agent.arena, agent.team, agent.policy);
}

void occupy(RosterEntry& entry, std::shared_ptr<Agent> hooks, AgentDescription description) {
  entry.isPresent = hooks != nullptr;
  entry.hooks = std::move(hooks);
  entry.maxSteps = description.maxSteps;
  entry.decidesOnDemand = description.decidesOnDemand;
  entry.description = std::move(description);
}

Status validateNames(const Roster& roster) {
  std::set<std::pair<std::size_t, std::string>> names;
  std::map<std::string, std::size_t> propertySizes;
  for (const RosterEntry& agent : roster.agents) {
    if (!names.emplace(agent.arena, agent.description.name).second) {
      return agent.blame({"another agent of this arena has the same name."});
    }
    std::set<std::string> exposed;
    for (const ExposedProperty& property : agent.description.properties) {
      if (!exposed.insert(property.name).second) return agent.blame({"it exposes '" + property.name + "' twice."});
      if (propertySizes.emplace(property.name, property.size).first->second != property.size) {
        return agent.blame({"its property '" + property.name + "' has another size on another agent."});
      }
    }
  }
  return Done{};
}

Status validateStepSize(const Roster& roster) {
  std::size_t bytes = 0;
  for (const AgentGroup& group : roster.groups) {
    bytes += group.rows() * (group.maskSize + group.actionSize * sizeof(float));
    for (std::size_t field = 0; field < group.observationFields.size(); ++field) {
      bytes += group.rows() * group.rowBytes(field);
    }
  }
  if (bytes <= kMaxStepBytes) return Done{};
  return Failure{"One step of these agents holds " + std::to_string(bytes >> 20) + " MiB, and the limit is " +
                 std::to_string(kMaxStepBytes >> 20) + " MiB. Use fewer arenas in each game, or smaller observations."};
}

}  // namespace

Failure blameAgent(const std::string& name, std::size_t arena, const Failure& cause) {
  return {"Agent " + name + " in arena " + std::to_string(arena) + ": " + cause.message};
}

Result<Roster> Roster::fixed(const AgentList& candidates, std::size_t arenaLimit) {
  return of(candidates, arenaLimit, false);
}

Result<Roster> Roster::growing(const AgentList& members) {
  return of(members, 0, true);
}

Result<Roster> Roster::of(const AgentList& candidates, std::size_t arenaLimit, bool canGrow) {
  if (candidates.empty())
    return Failure{"The game has no agents. Give an actor an agent component, with Control set to Trainer."};
  Roster roster;
  roster.canGrow_ = canGrow;
  std::map<std::string, std::size_t> arenas;
  std::map<std::pair<std::size_t, std::string>, std::size_t> teams;
  for (const std::shared_ptr<Agent>& hooks : candidates) {
    Result<AgentDescription> description = hooks->describe();
    if (!description) return description.failure();
    const std::string& named = description->arena;
    std::size_t arena = 0;  // A roster that grows has no other.
    if (!canGrow) arena = named.empty() ? roster.arenaCount : arenas.emplace(named, roster.arenaCount).first->second;
    if (arenaLimit > 0 && arena >= arenaLimit) continue;
    if (arena == roster.arenaCount) ++roster.arenaCount;
    RosterEntry agent{.arena = arena,
                      .team = teams.emplace(std::pair(arena, description->team), teams.size()).first->second};
    occupy(agent, hooks, std::move(*description));
    if (const Status added = roster.addRow(std::move(agent)); !added) return added.failure();
  }
  roster.teamCount = teams.size();
  if (const Status valid = validateNames(roster); !valid) return valid.failure();
  if (const Status added = canGrow ? Status(Done{}) : roster.addSpareRows(arenaLimit); !added) return added.failure();
  if (const Status valid = validateStepSize(roster); !valid) return valid.failure();
  roster.isAtArenaLimit_ = roster.arenaCount == arenaLimit;
  for (AgentGroup& group : roster.groups) group.allocate();
  return roster;
}

Status Roster::addRow(RosterEntry agent) {
  const AgentDescription& own = agent.description;
  if (const Status valid = validateDescription(own); !valid) return agent.blame(valid.failure());
  agent.group = static_cast<std::size_t>(ranges::find(groups, own.policy, &AgentGroup::policy) - groups.begin());
  if (agent.group == groups.size()) {
    groups.emplace_back(own);
  } else if (const Status alike = validateLikeness(own, agents[groups[agent.group].agents[0]].description); !alike) {
    return agent.blame(alike.failure());
  }
  agent.row = groups[agent.group].rows();
  groups[agent.group].agents.push_back(agents.size());
  if (!agent.isPresent) vacancies_.push_back(agents.size());
  agents.push_back(std::move(agent));
  return Done{};
}

Status Roster::addSpareRows(std::size_t arenaLimit) {
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> counts;
  for (const RosterEntry& agent : agents) ++counts[keyOf(agent.description)];
  for (std::size_t index = 0, present = agents.size(); index < present; ++index) {
    for (std::size_t& count = counts[keyOf(agents[index].description)]; count < agents[index].description.capacity;) {
      RosterEntry spare = agents[index];
      if (spare.description.arena.empty()) {
        if (arenaCount == arenaLimit) break;
        spare.arena = arenaCount++;
        spare.team = teamCount++;
      }
      spare.description.name += "#" + std::to_string(++count);
      spare.hooks = nullptr;
      spare.isPresent = false;
      if (const Status added = addRow(std::move(spare)); !added) return added;
    }
    if (agents.size() - present > kMaxSpareRows) {
      return Failure{"The agents' Max Agents ask for more than " + std::to_string(kMaxSpareRows) + " spare rows."};
    }
  }
  return Done{};
}

std::optional<std::size_t> Roster::find(const Agent& hooks) {
  if (indices_.empty()) {
    for (std::size_t index = 0; index < agents.size(); ++index) {
      if (agents[index].isPresent) indices_[agents[index].hooks.get()] = index;
    }
  }
  const auto found = indices_.find(&hooks);
  if (found == indices_.end()) return std::nullopt;
  return found->second;
}

void Roster::vacate(std::size_t index) {
  agents[index].isPresent = false;
  indices_.erase(agents[index].hooks.get());
  vacancies_.push_back(index);
}

std::vector<std::size_t> Roster::vacanciesFor(const AgentDescription& newcomer) const {
  std::vector<std::size_t> fitting;
  for (const std::size_t index : vacancies_) {
    if (keyOf(agents[index].description) == keyOf(newcomer)) fitting.push_back(index);
  }
  return fitting;
}

bool Roster::leavesOut(const AgentDescription& newcomer) const {
  const auto sharesArena = [&](const RosterEntry& agent) { return agent.description.arena == newcomer.arena; };
  return isAtArenaLimit_ && (newcomer.arena.empty() || !ranges::any_of(agents, sharesArena));
}

Result<std::size_t> Roster::seat(std::shared_ptr<Agent> hooks, AgentDescription description,
                                 std::optional<std::size_t> vacancy) {
  if (!vacancy && !canGrow_) return explainNoRoom(description);
  const std::size_t index = vacancy.value_or(agents.size());
  if (vacancy) {
    const AgentDescription& former = agents[index].description;
    Status alike = validateLikeness(description, former);
    const bool hasTrainer = !canGrow_;
    if (alike && hasTrainer && description.properties != former.properties) {
      alike = Failure{"it exposes other properties than " + former.name + ", whose row it takes."};
    }
    if (!alike) return Failure{"Agent " + description.name + " cannot join: " + alike.failure().message};
    std::erase(vacancies_, index);
    occupy(agents[index], std::move(hooks), std::move(description));
  } else {
    const auto mate =
        ranges::find_if(agents, [&](const RosterEntry& each) { return each.description.team == description.team; });
    RosterEntry agent{.team = mate == agents.end() ? teamCount++ : mate->team};
    occupy(agent, std::move(hooks), std::move(description));
    if (const Status added = addRow(std::move(agent)); !added) return added.failure();
    groups[agents[index].group].allocate();
  }
  if (!indices_.empty()) indices_[agents[index].hooks.get()] = index;
  return index;
}

bool Roster::fitsFirstGroup(const AgentDescription& agent) const {
  const AgentDescription& first = agents[0].description;
  return agent.policy == first.policy && haveSameFields(agent, first);
}

void Roster::seatAlone(std::size_t arena, RosterEntry agent) {
  agent.arena = agent.team = agent.row = arena;
  if (!indices_.empty()) indices_[agent.hooks.get()] = arena;
  if (arena < agents.size()) {
    std::erase(vacancies_, arena);
    agents[arena] = std::move(agent);
    return;
  }
  agents.push_back(std::move(agent));
  arenaCount = teamCount = agents.size();
  groups[0].agents.push_back(arena);
  groups[0].allocate();
}

Failure Roster::explainNoRoom(const AgentDescription& newcomer) const {
  const auto rows = std::count_if(agents.begin(), agents.end(), [&](const RosterEntry& agent) {
    return keyOf(agent.description) == keyOf(newcomer);
  });
  const std::string kind =
      "the policy '" + newcomer.policy + "', the team '" + newcomer.team + "' and the arena '" + newcomer.arena + "'";
  if (rows == 0) {
    return {"Agent " + newcomer.name + " cannot join: when the trainer connected, no agent had " + kind +
            ". Have one there from the start, with In Play off if it is not needed yet."};
  }
  return {"Agent " + newcomer.name + " cannot join: there is room for " + std::to_string(rows) + " with " + kind +
          " at once. Raise Max Agents on the agents that are there when the trainer connects."};
}

}  // namespace tfue
