#pragma once

// The parts of a game that the Unreal benchmarks share.

#include <filesystem>

#include "Case.h"
#include "CaseTextures.h"
#include "Containers/Ticker.h"
#include "HAL/PlatformProperties.h"
#include "Rl/TensorFlowAgentComponent.h"
#include "Timing.h"

/// Starts the modules as a packaged game in the model's folder, with this ONNX Runtime where packaging puts it.
inline void StartPackagedGame(const char* Library, const char* Model) {
  std::filesystem::current_path(std::filesystem::path(Model).parent_path());
  const std::filesystem::path Folder = "Project/Binaries/Linux/OnnxRuntime";
  if (std::filesystem::create_directories(Folder))
    std::filesystem::create_symlink(Library, Folder / "libonnxruntime.so");
  GIsEditor = false;
  FPlatformProperties::bStandInCooked = true;
  StandIn::StartModules();
}

inline TArray<uint8> NoisePixels(int32 Width, int32 Height) {
  const std::vector<uint8> Bytes = tfue::noise(std::size_t{4} * Width * Height);
  return {Bytes.data(), static_cast<int32>(Bytes.size())};
}

inline UTexture2D* NoiseTexture(int32 Width, int32 Height) {
  return Case::NewTexture(Width, Height, PF_B8G8R8A8, NoisePixels(Width, Height));
}

/// An agent on an actor of its own, whose events are handled as a Blueprint would: it observes an array by name, and
/// its action goes into that array.
inline UTensorFlowAgentComponent* NewAgent(UWorld* World, int32 Senses, int32 Moves) {
  auto* Agent = Case::NewComponent<UTensorFlowAgentComponent>(World);
  Agent->MaxSteps = 0;
  Agent->Actions = {{TEXT("move"), ETensorFlowSpace::Box, Moves}};
  if (Senses == 0) return Agent;
  Agent->Observations = {{.Name = TEXT("senses"), .Size = Senses, .Low = -INFINITY, .High = INFINITY}};
  const auto Values = std::make_shared<TArray<float>>();
  Values->Init(0.25f, Senses);
  Agent->OnObserve.StandInListen([=] { Agent->SetObservation(Agent->Observations[0].Name, *Values); });
  Agent->OnApplyAction.StandInListen([=](const TArray<float>& Action) { std::ranges::copy(Action, Values->begin()); });
  return Agent;
}

/// The two moments of a frame at which agents are driven. Ticking the actors in between is the engine's own work.
inline void DriveAgents(UWorld* World) {
  World->StandInDelta = 1.0f / 60;
  FWorldDelegates::OnWorldTickStart.Broadcast(World, LEVELTICK_All, World->StandInDelta);
  FTSTicker::GetCoreTicker().StandInTick.Broadcast(World->StandInDelta);
}
