#pragma once

struct FSlateApplication {
  static bool IsInitialized() { return true; }  // Evidence: Tempo, ue-mcp.
};
