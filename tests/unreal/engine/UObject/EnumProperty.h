#pragma once

#include "UObject/UnrealType.h"

// Evidence: SocketIOClient-Unreal.
class FEnumProperty : public FProperty {
  STAND_IN_FIELD(FProperty)
  UEnum* GetEnum() const { return StandInEnum; }
  FNumericProperty* GetUnderlyingProperty() const { return &StandInByte; }

  UEnum* StandInEnum = nullptr;
  mutable FByteProperty StandInByte;
};
