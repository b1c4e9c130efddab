#pragma once

// Evidence: Epic's page on Set Game Paused.

#include "Engine/World.h"

struct UGameplayStatics {
  static bool SetGamePaused(const UObject* Context, bool bPaused) {
    UWorld* World = Context->GetWorld();
    return World->bStandInCanPause && (World->bStandInPaused = bPaused, true);
  }
};
