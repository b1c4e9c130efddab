#pragma once

#include "Core/Values/Result.h"
#include "CoreMinimal.h"
#include "UObject/Class.h"
#include "UObject/Stack.h"
#include "UObject/UnrealType.h"

// For the thunk of a node whose Any Struct pin takes every struct.
namespace TensorFlow {

struct FWildcardStruct {
  const UScriptStruct* Struct = nullptr;
  void* Value = nullptr;
};

inline FWildcardStruct StepOverStruct(FFrame& Stack) {
  // A pin that is not connected sets neither.
  Stack.MostRecentProperty = nullptr;
  Stack.MostRecentPropertyAddress = nullptr;
  Stack.StepCompiledIn<FStructProperty>(nullptr);
  const FStructProperty* Property = CastField<FStructProperty>(Stack.MostRecentProperty);
  if (!Property) return {};
  return {Property->Struct, Stack.MostRecentPropertyAddress};
}

inline tfue::Status RequireStruct(const UScriptStruct* Struct, const void* Value) {
  if (Struct && Value) return tfue::Done{};
  return tfue::Failure{"Connect a struct to the Any Struct pin."};
}

}  // namespace TensorFlow
