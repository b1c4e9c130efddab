#pragma once

#include <memory>

#include "Core/Rl/TrainerLink.h"
#include "CoreMinimal.h"
#include "Subsystems/GameInstanceSubsystem.h"
#include "TensorFlowTrainerKeeper.generated.h"

/** Holds a trainer's connection from the end of one level to the start of the next. */
UCLASS()
class UTensorFlowTrainerKeeper : public UGameInstanceSubsystem {
  GENERATED_BODY()

 public:
  void Deinitialize() override {
    Link.reset();
    Super::Deinitialize();
  }

  std::shared_ptr<tfue::TrainerLink> Link;
};
