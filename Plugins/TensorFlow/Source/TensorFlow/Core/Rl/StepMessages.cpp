#include "Core/Rl/StepMessages.h"

#include <algorithm>
#include <cstring>

#include "Core/Link/Frame.h"
#include "Core/Rl/Numbers.h"

namespace tfue {
namespace {

constexpr std::uint8_t kEndingsFollow = 1;

struct StepPrefix {
  double delta;
  std::uint64_t ticks;
};

std::string jsonText(const std::string& text) {
  std::string json = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\' || static_cast<unsigned char>(letter) < 0x20) {
      json += {'\\', 'u', '0', '0', "012345"[letter >> 4], "0123456789abcdef"[letter & 15]};
    } else {
      json += letter;
    }
  }
  return json + '"';
}

template <typename Items, typename Convert>
std::string commaSeparated(const Items& items, Convert convert) {
  std::string json;
  for (const auto& item : items) json += (json.empty() ? "" : ",") + convert(item);
  return json;
}

template <typename Items, typename Convert>
std::string jsonList(const Items& items, Convert convert) {
  return "[" + commaSeparated(items, convert) + "]";
}

std::string fieldJson(const Field& field) {
  static constexpr const char* kKinds[] = {"box", "discrete", "multi_discrete", "multi_binary"};
  const auto bound = [](float value) { return isFiniteNumber(value) ? numberText(value) : "null"; };
  return "{\"name\":" + jsonText(field.name) + ",\"kind\":" + jsonText(kKinds[static_cast<int>(field.kind)]) +
         ",\"dtype\":" + jsonText(field.type == ElementType::UInt8 ? "uint8" : "float32") +
         ",\"shape\":" + jsonList(field.shape, numberText<std::int64_t>) + ",\"low\":" + jsonList(field.low, bound) +
         ",\"high\":" + jsonList(field.high, bound) +
         ",\"choices\":" + jsonList(field.choices, numberText<std::int32_t>) +
         ",\"inputs\":" + jsonList(field.inputs, jsonText) +
         ",\"needs_graphics\":" + (field.needsGraphics ? "true}" : "false}");
}

std::string groupJson(const AgentGroup& group) {
  return "{\"name\":" + jsonText(group.policy) + ",\"observations\":" + jsonList(group.observationFields, fieldJson) +
         ",\"actions\":" + jsonList(group.actionFields, fieldJson) +
         ",\"mask_size\":" + std::to_string(group.maskSize) + "}";
}

std::string agentJson(const RosterEntry& agent) {
  const auto sized = [](const ExposedProperty& each) { return jsonText(each.name) + ":" + std::to_string(each.size); };
  return "{\"name\":" + jsonText(agent.description.name) + ",\"arena\":" + std::to_string(agent.arena) +
         ",\"group\":" + std::to_string(agent.group) + ",\"properties\":{" +
         commaSeparated(agent.description.properties, sized) + "}}";
}

std::string metricsJson(const AgentGroup& group) {
  return jsonList(group.finalMetrics, [](const Metrics& metrics) {
    const auto pair = [](const auto& entry) { return jsonText(entry.first) + ":" + numberText(entry.second); };
    return "{" + commaSeparated(metrics, pair) + "}";
  });
}

// Each array starts on a multiple of eight bytes, so that Python can view it in place.
std::size_t padded(std::size_t size) {
  return (size + 7) / 8 * 8;
}

template <typename ForEachArray>
void appendArrays(std::vector<std::byte>& out, const Frame& frame, ForEachArray forEachArray) {
  std::size_t size = 0;
  forEachArray([&](const auto& array) { size += padded(std::span(array).size_bytes()); });
  appendFrame(out, frame, size);
  forEachArray([&](const auto& array) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(array));
    out.insert(out.end(), bytes.begin(), bytes.end());
    out.resize(out.size() + padded(bytes.size()) - bytes.size());
  });
}

}  // namespace

std::string layoutJson(const Roster& roster, StepTiming timing) {
  return "{\"ticks_per_step\":" + std::to_string(timing.ticks) + ",\"delta\":" + numberText(timing.delta) +
         ",\"groups\":" + jsonList(roster.groups, groupJson) + ",\"agents\":" + jsonList(roster.agents, agentJson) +
         "}";
}

void appendState(std::vector<std::byte>& out, const Roster& roster, std::uint64_t engineNanoseconds) {
  const bool hasEndings =
      std::ranges::any_of(roster.groups, [](const AgentGroup& group) { return !group.finalMetrics.empty(); });
  const Frame state{
      .kind = FrameKind::State, .flags = hasEndings ? kEndingsFollow : std::uint8_t{0}, .id = engineNanoseconds};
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
  if (!hasEndings) return;
  const std::string metrics = jsonList(roster.groups, metricsJson);
  appendArrays(out, {.kind = FrameKind::Endings, .text = metrics}, [&](auto take) {
    for (const AgentGroup& group : roster.groups) {
      for (const std::vector<std::byte>& rows : group.finalObservations) take(rows);
    }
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
