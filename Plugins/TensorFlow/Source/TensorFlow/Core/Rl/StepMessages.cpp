#include "Core/Rl/StepMessages.h"

#include <algorithm>
#include <cstring>

#include "Core/Json/Json.h"
#include "Core/Link/Frame.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

constexpr int kAgentsHaveEnded = 1;
constexpr int kAnArenaWaits = 2;

// Up to this size, filling a frame with zeros first costs less than growing it array by array.
constexpr std::size_t kSmallFrameBytes = 4096;

struct StepPrefix {
  double delta;
  std::uint64_t ticks;
};

template <typename Items, typename Convert>
Json listOf(const Items& items, Convert convert) {
  Json list{Json::Kind::Array};
  for (const auto& item : items) list.items.push_back(convert(item));
  return list;
}

Json countOf(std::size_t count) {
  return Json::integer(static_cast<std::int64_t>(count));
}

Json fieldJson(const Field& field) {
  const auto bound = [](float value) { return Json::number(value); };
  Json json{Json::Kind::Object};
  json.add("name", Json::string(field.name));
  json.add("kind", Json::string(kFieldKindNames[static_cast<int>(field.kind)]));
  json.add("dtype", Json::string(field.type == ElementType::UInt8 ? "uint8" : "float32"));
  json.add("shape", listOf(field.shape, Json::integer));
  json.add("low", listOf(field.low, bound));
  json.add("high", listOf(field.high, bound));
  json.add("choices", listOf(field.choices, Json::integer));
  json.add("inputs", listOf(field.inputs, Json::string));
  json.add("needs_graphics", Json::boolean(field.needsGraphics));
  if (field.isEntityList) json.add("is_entity_list", Json::boolean(true));
  return json;
}

Json groupJson(const AgentGroup& group) {
  Json json{Json::Kind::Object};
  json.add("name", Json::string(group.policy));
  json.add("observations", listOf(group.observationFields, fieldJson));
  json.add("actions", listOf(group.actionFields, fieldJson));
  json.add("mask_size", countOf(group.maskSize));
  return json;
}

Json agentJson(const RosterEntry& agent) {
  Json properties{Json::Kind::Object};
  for (const ExposedProperty& each : agent.description.properties) properties.add(each.name, countOf(each.size));
  Json json{Json::Kind::Object};
  json.add("name", Json::string(agent.description.name));
  json.add("arena", countOf(agent.arena));
  json.add("group", countOf(agent.group));
  json.add("team", Json::string(agent.description.team));
  if (agent.decidesOnDemand) json.add("decides_on_demand", Json::boolean(true));
  json.add("properties", std::move(properties));
  return json;
}

Json finalMetricsJson(const AgentGroup& group) {
  return listOf(group.finalMetrics, metricsJson);
}

// Each array starts on a multiple of eight bytes, so that Python can view it in place.
std::size_t padded(std::size_t size) {
  return (size + 7) / 8 * 8;
}

// For more than a piece, glibc uses a string instruction. On AMD's processors that is several times slower if the copy
// lies a few bytes further into its page than the source, which is just where a frame's header puts a large array.
void appendInPieces(std::vector<std::byte>& out, std::span<const std::byte> bytes) {
  constexpr std::size_t kPieceBytes = 2048;
  while (!bytes.empty()) {
    const std::span<const std::byte> piece = bytes.first((std::min)(bytes.size(), kPieceBytes));
    out.insert(out.end(), piece.begin(), piece.end());
    bytes = bytes.subspan(piece.size());
  }
}

template <typename ForEachArray>
void appendArrays(std::vector<std::byte>& out, const Frame& frame, ForEachArray forEachArray) {
  std::size_t size = 0;
  forEachArray([&](const auto& array) { size += padded(std::span(array).size_bytes()); });
  appendFrame(out, frame, size);
  if (size <= kSmallFrameBytes) {
    out.resize(out.size() + size);
    std::byte* next = out.data() + out.size() - size;
    return forEachArray([&](const auto& array) {
      const std::span<const std::byte> bytes = std::as_bytes(std::span(array));
      ranges::copy(bytes, next);
      next += padded(bytes.size());
    });
  }
  forEachArray([&](const auto& array) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(array));
    appendInPieces(out, bytes);
    out.resize(out.size() + padded(bytes.size()) - bytes.size());
  });
}

}  // namespace

Json metricsJson(const Metrics& metrics) {
  Json json{Json::Kind::Object};
  for (const auto& [name, value] : metrics) json.add(name, Json::number(value));
  return json;
}

std::string layoutJson(const Roster& roster, StepTiming timing) {
  Json json{Json::Kind::Object};
  json.add("ticks_per_step", Json::integer(timing.ticks));
  json.add("delta", Json::number(timing.delta));
  json.add("groups", listOf(roster.groups, groupJson));
  json.add("agents", listOf(roster.agents, agentJson));
  return writeJson(json);
}

std::string groupLayoutJson(const AgentGroup& group, StepTiming timing) {
  Json json = groupJson(group);
  json.add("ticks_per_step", Json::integer(timing.ticks));
  json.add("delta", Json::number(timing.delta));
  return writeJson(json);
}

void appendState(std::vector<std::byte>& out, const StepLoop& loop, std::uint64_t engineNanoseconds) {
  const Roster& roster = loop.roster();
  const bool hasEndings =
      ranges::any_of(roster.groups, [](const AgentGroup& group) { return !group.finalMetrics.empty(); });
  std::vector<std::uint8_t> waiting;
  for (std::size_t arena = 0; arena < roster.arenaCount; ++arena) {
    if (!loop.isWaiting(arena)) continue;
    waiting.resize(roster.arenaCount);
    waiting[arena] = 1;
  }
  const int flags = (hasEndings ? kAgentsHaveEnded : 0) | (waiting.empty() ? 0 : kAnArenaWaits);
  const Frame state{.kind = FrameKind::State, .flags = static_cast<std::uint8_t>(flags), .id = engineNanoseconds};
  appendArrays(out, state, [&](auto take) {
    for (const AgentGroup& group : roster.groups) {
      for (const std::vector<std::byte>& rows : group.observations) take(rows);
      take(group.masks);
      take(group.rewards);
      take(group.terminated);
      take(group.truncated);
      take(group.active);
    }
  });
  if (flags == 0) return;
  const std::string metrics = writeJson(listOf(roster.groups, finalMetricsJson));
  appendArrays(out, {.kind = FrameKind::Endings, .text = metrics}, [&](auto take) {
    for (const AgentGroup& group : roster.groups) {
      for (const std::vector<std::byte>& rows : group.finalObservations) take(rows);
    }
    take(waiting);
  });
}

Result<StepTiming> readStep(std::span<const std::byte> data, std::span<AgentGroup> groups) {
  StepPrefix prefix;
  std::size_t expected = sizeof prefix;
  for (const AgentGroup& group : groups) expected += std::span(group.actions).size_bytes();
  if (data.size() != expected) {
    return Failure{"A step has " + std::to_string(data.size()) + " bytes, not " + std::to_string(expected) + "."};
  }
  std::memcpy(&prefix, data.data(), sizeof prefix);
  const std::byte* next = data.data() + sizeof prefix;
  for (AgentGroup& group : groups) {
    const std::size_t size = std::span(group.actions).size_bytes();
    std::memcpy(group.actions.data(), next, size);
    next += size;
  }
  return StepTiming{static_cast<std::uint32_t>(std::min<std::uint64_t>(prefix.ticks, UINT32_MAX)), prefix.delta};
}

}  // namespace tfue
