#pragma once

#include "CoreMinimal.h"
#include "UObject/Class.h"
#include "UObject/EnumProperty.h"
#include "UObject/UnrealType.h"

namespace TensorFlow {

/// A number, or either kind of enum.
struct FNumberField {
  explicit FNumberField(const FProperty* Property) : Number(CastField<FNumericProperty>(Property)) {
    if (const FEnumProperty* Scoped = CastField<FEnumProperty>(Property)) {
      Number = Scoped->GetUnderlyingProperty();
      Enum = Scoped->GetEnum();
    } else if (Number) {
      Enum = Number->GetIntPropertyEnum();
    }
  }

  /// The engine ends each enum with a _MAX entry.
  int32 NumEntries() const { return Enum ? Enum->NumEnums() - 1 : 0; }

  const FNumericProperty* Number;
  const UEnum* Enum = nullptr;
};

}  // namespace TensorFlow
