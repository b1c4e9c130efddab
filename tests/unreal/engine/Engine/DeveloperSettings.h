#pragma once

#include "UObject/Object.h"

// Evidence: FlowGraph.
class UDeveloperSettings : public UObject {
  STAND_IN_CLASS(UDeveloperSettings, UObject)
  virtual FName GetCategoryName() const { return NAME_None; }
};
