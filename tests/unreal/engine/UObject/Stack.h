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

#define P_FINISH Stack.bStandInFinished = Stack.StandInNext == Stack.StandInPins.Num();
#define P_NATIVE_BEGIN {
#define P_NATIVE_END }
