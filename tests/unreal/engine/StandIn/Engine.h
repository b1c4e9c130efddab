#pragma once

// What a test uses to drive the stand-in. The plugin never includes it.

#include <string>

#include "Engine/Engine.h"
#include "RenderingThread.h"

namespace StandIn {

inline std::string Logged;  ///< Every line so far, as "Warning: text".
inline bool bPrintsLog = true;

/// One frame: the worlds, the core ticker, then the render thread.
void Tick(float Delta = 1.0f / 60);

/// Ticks until the condition holds. False after two minutes.
bool TickUntil(const std::function<bool()>& Condition);

/// Frees each object that no root reaches through a UPROPERTY. Returns how many are left.
std::size_t CollectGarbage();

void StartModules();
void StopModules();

}  // namespace StandIn
