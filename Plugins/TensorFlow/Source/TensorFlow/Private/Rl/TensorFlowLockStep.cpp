#include "Rl/TensorFlowLockStep.h"

#include <cmath>
#include <utility>

#include "Engine/World.h"
#include "Kismet/GameplayStatics.h"
#include "Misc/App.h"
#include "TensorFlowModule.h"

#if WITH_EDITOR
#include "Editor/EditorPerformanceSettings.h"
#endif

namespace {

/// An editor behind the trainer's terminal would otherwise run at a few frames a second. Returns the old setting.
bool ThrottleEditor([[maybe_unused]] bool bThrottle) {
#if WITH_EDITOR
  UEditorPerformanceSettings* Performance = GetMutableDefault<UEditorPerformanceSettings>();
  const bool bOld = Performance->bThrottleCPUWhenNotForeground;
  Performance->bThrottleCPUWhenNotForeground = bThrottle;
  return bOld;
#else
  return false;
#endif
}

}  // namespace

FTensorFlowLockStep::FTensorFlowLockStep(UWorld& InWorld)
    : World(InWorld),
      OldDelta(FApp::GetFixedDeltaTime()),
      bWasFixed(FApp::UseFixedTimeStep()),
      bWasThrottled(ThrottleEditor(false)) {
  FApp::SetUseFixedTimeStep(true);
}

FTensorFlowLockStep::~FTensorFlowLockStep() {
  Resume();
  FApp::SetUseFixedTimeStep(bWasFixed);
  FApp::SetFixedDeltaTime(OldDelta);
  ThrottleEditor(bWasThrottled);
}

void FTensorFlowLockStep::Run(double DeltaSeconds) {
  Resume();
  FApp::SetFixedDeltaTime(DeltaSeconds);
}

void FTensorFlowLockStep::CheckTick() {
  const double Wanted = FApp::GetFixedDeltaTime(), Taken = World.GetDeltaSeconds();
  if (std::abs(Taken - Wanted) <= 1e-4 * Wanted || std::exchange(bHasWarned, true)) return;
  UE_LOG(LogTensorFlow, Warning,
         TEXT("Training: a tick lasted %g s, not the trainer's %g s. ")
             TEXT("See the time dilation, and Max Undilated Frame Time in the World Settings."),
         Taken, Wanted);
}

bool FTensorFlowLockStep::Hold() {
  // A pause that the user or the game made is theirs to end.
  if (!World.IsPaused()) bIsHolding = UGameplayStatics::SetGamePaused(&World, true);
  return bIsHolding || World.IsPaused();
}

void FTensorFlowLockStep::Resume() {
  if (std::exchange(bIsHolding, false)) UGameplayStatics::SetGamePaused(&World, false);
}
