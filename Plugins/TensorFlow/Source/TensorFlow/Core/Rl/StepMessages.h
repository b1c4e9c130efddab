#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "Core/Json/Json.h"
#include "Core/Rl/StepLoop.h"

// The bytes of what a game and a trainer tell each other. docs/internals/rl-protocol.md is the specification, and
// tfue/rl/frame_link.py the other side.

namespace tfue {

Json metricsJson(const Metrics& metrics);

/// Names, fields, properties and timing, as JSON.
std::string layoutJson(const Roster& roster, StepTiming timing);

/// One group's fields and the timing, as JSON.
std::string groupLayoutJson(const AgentGroup& group, StepTiming timing);

/// Appends a State frame and, if the step ended an agent or an arena is waiting, an Endings frame.
void appendState(std::vector<std::byte>& out, const StepLoop& loop, std::uint64_t engineNanoseconds);

/// Copies a Step frame's actions into the groups, and returns its timing.
Result<StepTiming> readStep(std::span<const std::byte> data, std::span<AgentGroup> groups);

}  // namespace tfue
