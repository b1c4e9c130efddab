#pragma once

// Evidence: Tempo, Cog.

#include "Engine/EngineTypes.h"

class FSubsystemCollectionBase {};

class UWorldSubsystem : public UObject {
  STAND_IN_CLASS(UWorldSubsystem, UObject)
  virtual void Initialize(FSubsystemCollectionBase&) {}
  virtual void Deinitialize() {}

 protected:
  friend class UWorld;
  virtual bool DoesSupportWorldType(const EWorldType::Type) const { return true; }
};
