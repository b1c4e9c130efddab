#include "Core/Rl/Roster.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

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
  return Done{};
}

Status joinGroup(Roster& roster, RosterEntry& agent) {
  const AgentDescription& own = agent.description;
  if (const Status valid = validateDescription(own); !valid) return valid;
  agent.group =
      static_cast<std::size_t>(ranges::find(roster.groups, own.policy, &AgentGroup::policy) - roster.groups.begin());
  if (agent.group == roster.groups.size()) {
    roster.groups.emplace_back(own);
  } else if (const AgentDescription& first = roster.agents[roster.groups[agent.group].agents[0]].description;
             own.observations != first.observations || own.actions != first.actions || own.hasMask != first.hasMask) {
    return Failure{"its observations, actions or masks differ from those of " + first.name +
                   ", though both have the policy '" + own.policy + "'. Give them different policy names."};
  }
  AgentGroup& group = roster.groups[agent.group];
  agent.row = group.rows();
  group.agents.push_back(roster.agents.size());
  return Done{};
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

Failure RosterEntry::blame(const Failure& cause) const {
  return {"Agent " + description.name + " in arena " + std::to_string(arena) + ": " + cause.message};
}

Result<Roster> Roster::of(const AgentList& candidates, std::size_t arenaLimit) {
  if (candidates.empty())
    return Failure{"The game has no agents. Give an actor an agent component, with Control set to Trainer."};
  Roster roster;
  std::map<std::string, std::size_t> arenas;
  std::map<std::pair<std::size_t, std::string>, std::size_t> teams;
  for (const std::shared_ptr<Agent>& hooks : candidates) {
    Result<AgentDescription> description = hooks->describe();
    if (!description) return description.failure();
    const std::string& named = description->arena;
    const std::size_t arena =
        named.empty() ? roster.arenaCount : arenas.emplace(named, roster.arenaCount).first->second;
    if (arenaLimit > 0 && arena >= arenaLimit) continue;
    if (arena == roster.arenaCount) ++roster.arenaCount;
    const std::size_t team = teams.emplace(std::pair(arena, description->team), teams.size()).first->second;
    RosterEntry agent{.hooks = hooks, .description = std::move(*description), .arena = arena, .team = team};
    if (const Status joined = joinGroup(roster, agent); !joined) return agent.blame(joined.failure());
    roster.agents.push_back(std::move(agent));
  }
  roster.teamCount = teams.size();
  if (const Status valid = validateNames(roster); !valid) return valid.failure();
  if (const Status valid = validateStepSize(roster); !valid) return valid.failure();
  for (AgentGroup& group : roster.groups) group.allocate();
  return roster;
}

}  // namespace tfue
