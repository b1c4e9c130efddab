#pragma once

#include "UObject/UnrealType.h"

using FTextProperty = StandIn::TValueProperty<FText>;  // Evidence: ue-mcp.
