#pragma once

// Evidence: Llama-Unreal.

#include "CoreMinimal.h"

using FTickerDelegate = TDelegate<bool(float)>;

class FTSTicker {
 public:
  struct FDelegateHandle {
    ::FDelegateHandle StandInHandle;
  };
  static FTSTicker& GetCoreTicker() {
    static FTSTicker Ticker;
    return Ticker;
  }
  FDelegateHandle AddTicker(const FTickerDelegate& Delegate) {
    return {StandInTick.AddLambda([Delegate, bGoesOn = std::make_shared<bool>(true)](float Delta) {
      *bGoesOn = *bGoesOn && Delegate.StandInFunction(Delta);
    })};
  }
  static void RemoveTicker(FDelegateHandle Handle) { GetCoreTicker().StandInTick.Remove(Handle.StandInHandle); }

  StandIn::TNativeEvent<float> StandInTick;
};
