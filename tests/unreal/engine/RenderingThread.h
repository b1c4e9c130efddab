#pragma once

// Evidence: CARLA, Tempo, UnrealRoboticsLab.

#include "CoreMinimal.h"

class FRHICommandListImmediate;

namespace StandIn {
void EnqueueRenderCommand(std::function<void(FRHICommandListImmediate&)> Command);
inline int64 FrameNumber = 0;
inline thread_local bool bIsRenderThread = false;
}  // namespace StandIn

#define ENQUEUE_RENDER_COMMAND(Name) StandIn::EnqueueRenderCommand

/// Runs the commands on another thread. Each frame ends with this.
void FlushRenderingCommands();
