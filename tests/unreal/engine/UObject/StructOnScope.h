#pragma once

// Evidence: Yarn Spinner's Unreal plugin, which fills one for a UFunction and hands it to ProcessEvent.

#include "UObject/UnrealType.h"

class FStructOnScope {
 public:
  explicit FStructOnScope(const UStruct* InType)
      : Type(InType), Memory(InType->StandInProperties.size() * StandInSlot) {
    for (FProperty* Each : Type->StandInProperties)
      Each->StandInConstruct(Each->ContainerPtrToValuePtr<void>(Memory.data()));
  }
  FStructOnScope(const FStructOnScope&) = delete;
  ~FStructOnScope() {
    for (FProperty* Each : Type->StandInProperties)
      Each->StandInDestruct(Each->ContainerPtrToValuePtr<void>(Memory.data()));
  }
  uint8* GetStructMemory() { return Memory.data(); }

  /// Here it holds only a function's parameters, each in a slot of this size.
  static constexpr std::size_t StandInSlot = 512;

 private:
  const UStruct* Type;
  std::vector<uint8> Memory;
};
