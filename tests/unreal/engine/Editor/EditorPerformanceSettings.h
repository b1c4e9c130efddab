#pragma once

// Evidence: cesium-unreal, ue-mcp.

#include "UObject/Object.h"

static_assert(WITH_EDITOR);

class UEditorPerformanceSettings : public UObject {
  STAND_IN_CLASS(UEditorPerformanceSettings, UObject)
  bool bThrottleCPUWhenNotForeground = true;
};
