#pragma once

#include "UObject/Object.h"

// Evidence: every open plugin.
class UBlueprintFunctionLibrary : public UObject {
  STAND_IN_CLASS(UBlueprintFunctionLibrary, UObject)
};
