#pragma once

// Evidence: Epic's page on programming subsystems.

#include "Subsystems/WorldSubsystem.h"

class UGameInstanceSubsystem : public UObject {
  STAND_IN_CLASS(UGameInstanceSubsystem, UObject)
  virtual void Deinitialize() {}
};
