#pragma once

// Evidence: UnrealCV, Tempo.

#include "GameFramework/Controller.h"
#include "GameFramework/PlayerInput.h"

class ULocalPlayer;

class APlayerController : public AController {
  STAND_IN_CLASS(APlayerController, AController)
  ULocalPlayer* GetLocalPlayer() const { return StandInPlayer; }
  [[deprecated]] bool InputKey(const FInputKeyParams& Input) { return StandInKeys.Add(Input.StandInText), true; }

  ULocalPlayer* StandInPlayer = nullptr;
  TArray<FString> StandInKeys;
};
