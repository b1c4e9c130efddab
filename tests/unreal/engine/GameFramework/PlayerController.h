#pragma once

// Evidence: UnrealCV, Tempo.

#include "GameFramework/Controller.h"
#include "GameFramework/PlayerInput.h"

class ULocalPlayer;

class APlayerController : public AController {
  STAND_IN_CLASS(APlayerController, AController)
  ULocalPlayer* GetLocalPlayer() const { return StandInPlayer; }
  FPlatformUserId GetPlatformUserId() const { return {1}; }  // The second player of a split screen.

  /// As with Filter Input by Platform User on.
  bool InputKey(const StandIn::FKeyInput& Input) {
    if (Input.StandInDevice.StandInOwner != GetPlatformUserId().StandInIndex) return false;
    return StandInKeys.Add(Input.StandInText), true;
  }

  /// Evidence: Epic's page on it.
  float GetInputAnalogKeyState(FKey Key) const { return Key.StandInName == StandInHeldKey ? 1.0f : 0.0f; }

  FString StandInHeldKey;
  ULocalPlayer* StandInPlayer = nullptr;
  TArray<FString> StandInKeys;
};
