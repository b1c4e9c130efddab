#pragma once

// Evidence: ue-mcp, Unreal_mcp.

#include <chrono>

struct FPlatformTime {
  static double Seconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  }
};
