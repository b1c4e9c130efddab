#pragma once

// Evidence: Cog, Tempo.

#include "GameFramework/Actor.h"

class AController;

class APawn : public AActor {
  STAND_IN_CLASS(APawn, AActor)
  AController* GetController() const { return StandInController; }

  AController* StandInController = nullptr;
};
