#pragma once

#include <functional>

#include "CoreMinimal.h"
#include "UObject/Object.h"
#include "TensorFlowEventListener.generated.h"

/** Hears an event of any signature: a delegate calls Hear through ProcessEvent, which takes the call instead. */
UCLASS()
class UTensorFlowEventListener : public UObject {
  GENERATED_BODY()

 public:
  UFUNCTION()
  void Hear() {}

  void ProcessEvent(UFunction* Function, void* Parameters) override {
    if (OnEvent) OnEvent(Parameters);
  }

  /** Gets the arguments, laid out as in the event's own signature. */
  std::function<void(void*)> OnEvent;
};
