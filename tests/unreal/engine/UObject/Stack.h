#pragma once

// Evidence: SocketIOClient-Unreal.

#include "UObject/UnrealType.h"

/// The pins of a node, in order.
struct FFrame {
  /// Only strings are copied out: nothing else is read by value here.
  template <typename T>
  void StepCompiledIn(void* Result) {
    MostRecentProperty = StandInPins[StandInNext].Key;
    MostRecentPropertyAddress = static_cast<uint8*>(StandInPins[StandInNext++].Value);
    if (Result) *static_cast<FString*>(Result) = *reinterpret_cast<FString*>(MostRecentPropertyAddress);
  }
  FProperty* MostRecentProperty = nullptr;
  uint8* MostRecentPropertyAddress = nullptr;

  TArray<TPair<FProperty*, void*>> StandInPins;
  int32 StandInNext = 0;
  bool bStandInFinished = false;
};

// Evidence: PsData's own thunks, and those that the header tool has written for open projects.
#define P_GET_TMAP_REF(Key, Value, Name)                                 \
  TMap<Key, Value>& Name = (Stack.StepCompiledIn<FMapProperty>(nullptr), \
                            *reinterpret_cast<TMap<Key, Value>*>(Stack.MostRecentPropertyAddress))
#define P_GET_UBOOL(Name) bool Name = (Stack.StepCompiledIn<FProperty>(nullptr), *Stack.MostRecentPropertyAddress != 0)
#define P_THIS static_cast<ThisClass*>(Context)

#define P_FINISH Stack.bStandInFinished = Stack.StandInNext == Stack.StandInPins.Num();
#define P_NATIVE_BEGIN {
#define P_NATIVE_END }
