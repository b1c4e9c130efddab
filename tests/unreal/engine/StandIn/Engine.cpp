// Worlds, actors, modules and the frame.

#include "StandIn/Engine.h"

#include <chrono>
#include <thread>

#include "Containers/Ticker.h"
#include "Misc/App.h"
#include "Misc/CoreDelegates.h"
#include "Modules/ModuleManager.h"
#include "RHICommandList.h"
#include "Subsystems/WorldSubsystem.h"

namespace StandIn {
namespace {

std::vector<std::function<void(FRHICommandListImmediate&)>> RenderCommands;

/// A module's name starts with that of the module it needs.
std::vector<TPair<FName, IModuleInterface*>> ModulesInOrder() {
  std::vector Modules(FModuleManager::StandInModules().begin(), FModuleManager::StandInModules().end());
  std::sort(Modules.begin(), Modules.end(),
            [](auto& A, auto& B) { return A.Key.ToString().Len() < B.Key.ToString().Len(); });
  return Modules;
}

}  // namespace

void EnqueueRenderCommand(std::function<void(FRHICommandListImmediate&)> Command) {
  RenderCommands.push_back(std::move(Command));
}

void Tick(float Delta) {
  ++FrameNumber;
  if (FApp::UseFixedTimeStep()) Delta = static_cast<float>(FApp::GetFixedDeltaTime());
  for (const FWorldContext& Context : TArray(GEngine->GetWorldContexts())) Context.World()->StandInTick(Delta);
  FTSTicker::GetCoreTicker().StandInTick.Broadcast(Delta);
  FlushRenderingCommands();
}

bool TickUntil(const std::function<bool()>& Condition) {
  const auto Deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!Condition()) {
    if (std::chrono::steady_clock::now() > Deadline) return false;
    Tick();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

void StartModules() {
  for (const auto& Module : ModulesInOrder()) Module.Value->StartupModule();
}

void StopModules() {
  while (!GEngine->GetWorldContexts().IsEmpty()) GEngine->GetWorldContexts()[0].World()->DestroyWorld(false);
  FCoreDelegates::OnPreExit.Broadcast();
  CollectGarbage();
  const auto Modules = ModulesInOrder();
  std::for_each(Modules.rbegin(), Modules.rend(), [](const auto& Module) { Module.Value->ShutdownModule(); });
}

}  // namespace StandIn

void FlushRenderingCommands() {
  if (StandIn::RenderCommands.empty()) return;
  std::thread([] {
    StandIn::bIsRenderThread = true;
    FRHICommandListImmediate List;
    for (const auto& Command : std::exchange(StandIn::RenderCommands, {})) Command(List);
  }).join();
}

void UActorComponent::RegisterComponent() {
  if (GetOwner()->HasActorBegunPlay()) BeginPlay();
}

void UActorComponent::DestroyComponent() {
  if (HasBegunPlay()) EndPlay(EEndPlayReason::Destroyed);
  check(!HasBegunPlay());  // An override must call Super.
  GetOwner()->StandInComponents.Remove(this);
  *StandInLife = nullptr;
}

void AActor::BeginPlay() {
  bBegun = true;
  for (UActorComponent* Component : TArray(StandInComponents)) {
    if (!Component->HasBegunPlay()) Component->BeginPlay();
    check(Component->HasBegunPlay());  // An override must call Super.
  }
}

void AActor::EndPlay(const EEndPlayReason::Type Reason) {
  bBegun = false;
  for (UActorComponent* Component : TArray(StandInComponents)) {
    if (Component->HasBegunPlay()) Component->EndPlay(Reason);
  }
}

void AActor::StandInEnd(EEndPlayReason::Type Reason) {
  if (bBegun) EndPlay(Reason);
  for (UActorComponent* Component : TArray(StandInComponents)) Component->DestroyComponent();
  GetWorld()->StandInActors.Remove(this);
  *StandInLife = nullptr;
}

UWorld* UWorld::CreateWorld(EWorldType::Type, bool) {
  UWorld* World = NewObject<UWorld>();
  World->AddToRoot();
  GEngine->StandInContexts.Add({World});
  return World;
}

void UWorld::DestroyWorld(bool) {
  while (!StandInActors.IsEmpty()) StandInActors[0]->StandInEnd(EEndPlayReason::EndPlayInEditor);
  for (UObject* Subsystem : StandInSubsystems) {
    Cast<UWorldSubsystem>(Subsystem)->Deinitialize();
    Subsystem->RemoveFromRoot();
  }
  TArray<FWorldContext>& Contexts = GEngine->StandInContexts;
  for (int32 Index = Contexts.Num() - 1; Index >= 0; --Index) {
    if (Contexts[Index].World() == this) Contexts.RemoveAt(Index);
  }
  RemoveFromRoot();
}

void UWorld::StandInBeginPlay() {
  bStandInPlaying = true;
  for (AActor* Actor : TArray(StandInActors)) Actor->DispatchBeginPlay();
}

void UWorld::StandInTick(float Delta) {
  FWorldDelegates::OnWorldTickStart.Broadcast(this, LEVELTICK_All, Delta);
  StandInDelta = Delta = std::min(Delta, 0.4f);  // The default of Max Undilated Frame Time.
  if (IsPaused()) return;
  StandInTime += Delta;
  for (AActor* Actor : TArray(StandInActors)) {
    if (Actor->HasActorBegunPlay() && Actor->PrimaryActorTick.bCanEverTick) Actor->Tick(Delta);
    for (UActorComponent* Component : TArray(Actor->StandInComponents)) {
      if (Component->HasBegunPlay() && Component->PrimaryComponentTick.bCanEverTick && Component->bStandInTicks) {
        Component->TickComponent(Delta, LEVELTICK_All, &Component->PrimaryComponentTick);
      }
    }
  }
}
