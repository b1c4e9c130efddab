#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "Core/Rl/StepLoop.h"

// The bytes of what a game and a trainer tell each other. docs/rl-protocol.md is the specification, and
// tfue/rl/frame_link.py the other side.

namespace tfue {

/// Names, fields, properties and timing, as JSON.
std::string layoutJson(const Roster& roster, StepTiming timing);

/// Appends a State frame and, if the step ended an agent, an Endings frame.
void appendState(std::vector<std::byte>& out, const Roster& roster, std::uint64_t engineNanoseconds);

/// Copies a Step frame's actions into the groups, and returns its timing.
Result<StepTiming> readStep(std::span<const std::byte> data, std::span<AgentGroup> groups);

}  // namespace tfue
