#include "Scripts/TensorFlowSession.h"

#include <utility>

#include "Core/Scripts/Attachments.h"
#include "GameFramework/Actor.h"
#include "Scene/TensorFlowScene.h"
#include "Scripts/TensorFlowHost.h"
#include "TensorFlowCoreTensors.h"
#include "TensorFlowCoreTypes.h"
#include "TensorFlowJsonLibrary.h"
#include "TensorFlowSpeakerComponent.h"

namespace TensorFlow {
namespace {

// A handle is the session's number above the call's id, so that no other component or restart takes it for its own.
constexpr uint64 CallIdBits = 40;
constexpr uint64 CallIdMask = (uint64{1} << CallIdBits) - 1;

tfue::ScriptOptions OptionsOf(const UTensorFlowComponent& Component, bool bIsRestart) {
  tfue::ScriptOptions Options;
  Options.module = ToUtf8(Component.TensorFlowModule);
  static_assert(static_cast<tfue::Placement>(ETensorFlowPlacement::Remote) == tfue::Placement::Remote);
  Options.placement = static_cast<tfue::Placement>(Component.Placement);
  Options.remoteAddress = ToUtf8(Component.RemoteAddress);
  Options.remoteToken = ToUtf8(Component.RemoteToken);
  Options.allowsRemoteScene = Component.bAllowRemoteSceneAccess;
  Options.shouldTrain = Component.ShouldTrainOnBeginPlay;
  Options.shouldRetrain = Component.ShouldRetrain;
  Options.isBlocking = !Component.ShouldUseMultithreading;
  Options.isVerbose = Component.VerbosePythonLog;
  Options.isRestart = bIsRestart;
  Options.timeout = tfue::Seconds(Component.TimeoutSeconds);
  Options.tensorFlowMode = ToUtf8(Component.TensorFlowMode);
  return Options;
}

void BroadcastEvent(UTensorFlowComponent& Component, const tfue::ScriptEvent& Event, const FTensorFlowResult& Result) {
  double Progress = 0;
  switch (Event.kind) {
    case tfue::EventKind::SetupComplete:
      return Component.OnSetupComplete.Broadcast();
    case tfue::EventKind::InputResult:
    case tfue::EventKind::FunctionResult:
      if (Event.tensor) return Component.OnTensorResults.Broadcast(Result.Tensor);
      return Component.OnInputResults.Broadcast(Result.Text);
    case tfue::EventKind::TrainingProgress:
      if (!UTensorFlowJsonLibrary::GetJsonNumber(Result.Text, TEXT("progress"), Progress)) Progress = -1;
      return Component.OnTrainingProgress.Broadcast(static_cast<float>(Progress), Result.Text);
    case tfue::EventKind::TrainingComplete:
      return Component.OnTrainingComplete.Broadcast(Result.Text);
    case tfue::EventKind::Saved:
      return Component.OnModelSaved.Broadcast(FromUtf8(Event.name), Result.Text);
    case tfue::EventKind::Loaded:
      return Component.OnModelLoaded.Broadcast(FromUtf8(Event.name), Result.Text);
    case tfue::EventKind::Custom:
      return Component.OnEvent.Broadcast(FromUtf8(Event.name), Result.Text);
    case tfue::EventKind::Error:
      return Component.OnError.Broadcast(Result.Text);
    case tfue::EventKind::PartialResult:
      return;
    case tfue::EventKind::Cancelled:
      return Component.OnCancelled.Broadcast(Result.Call);
  }
}

FTensorFlowResult ResultOf(const tfue::ScriptEvent& Event, int64 Handle) {
  FTensorFlowResult Result;
  Result.Call = Handle;
  Result.bWasCancelled = Event.kind == tfue::EventKind::Cancelled;
  Result.bSuccess = Event.kind != tfue::EventKind::Error && !Result.bWasCancelled;
  Result.Text = FromUtf8(Result.bWasCancelled ? std::string_view("The call was cancelled.") : Event.text);
  if (Event.tensor) {
    Result.Tensor = FromCoreExactly(*Event.tensor);
    Result.BinaryValues = MakeShared<tfue::Attachments>(*Event.tensor);
  } else if (!Event.attachments.empty()) {
    Result.BinaryValues = MakeShared<tfue::Attachments>(Event.text, Event.attachments);
  }
  return Result;
}

}  // namespace
}  // namespace TensorFlow

FTensorFlowSession::FTensorFlowSession(UTensorFlowComponent& InComponent, bool bIsRestart) : Component(&InComponent) {
  tfue::ScriptHost& Host = FTensorFlowModule::Get().GetHost().Configured();
  Script = Host.beginPlay(TensorFlow::OptionsOf(InComponent, bIsRestart), *this);
  Live.emplace(Number, this);
  const AActor* Owner = InComponent.GetOwner();
  if (const auto* Speaker = Owner ? Owner->FindComponentByClass<UTensorFlowSpeakerComponent>() : nullptr) {
    Script->setSpeaker(Speaker->Speaker);
  }
}

FTensorFlowSession::~FTensorFlowSession() {
  Live.erase(Number);
  Script->endPlay();
}

TSharedPtr<FTensorFlowSession> FTensorFlowSession::Beside(const UActorComponent& Neighbour) {
  const AActor* Owner = Neighbour.GetOwner();
  UTensorFlowComponent* Found = Owner ? Owner->FindComponentByClass<UTensorFlowComponent>() : nullptr;
  return Found ? Found->Session : nullptr;
}

void FTensorFlowSession::BroadcastInstallProgress(const FTensorFlowProgress& Progress) {
  const uint64 Newest = LastNumber;  // A handler may start and end sessions.
  for (auto Next = Live.begin(); Next != Live.end() && Next->first <= Newest;) {
    const uint64 Current = Next->first;
    if (UTensorFlowComponent* Target = Next->second->Component.Get()) {
      Target->OnInstallProgress.Broadcast(Progress.Fraction, Progress.Text);
    }
    Next = Live.upper_bound(Current);
  }
}

int64 FTensorFlowSession::HandleOf(tfue::CallId Id) const {
  return Id == 0 ? 0 : static_cast<int64>((Number << TensorFlow::CallIdBits) | Id);
}

/// 0, which names no call, unless the handle is one of ours.
tfue::CallId FTensorFlowSession::IdOf(int64 Handle) const {
  const tfue::CallId Id = static_cast<uint64>(Handle) & TensorFlow::CallIdMask;
  return HandleOf(Id) == Handle ? Id : 0;
}

int64 FTensorFlowSession::Call(FTensorFlowCallback Done, FTensorFlowCallback Partial,
                               TFunctionRef<tfue::CallId(tfue::Script&)> Send,
                               std::shared_ptr<const void> InInputLock) {
  FCallbacks Callbacks{MoveTemp(Done), Partial ? std::make_shared<FTensorFlowCallback>(MoveTemp(Partial)) : nullptr};
  if (bHasEnded) {
    InInputLock.reset();
    if (Callbacks.Done) FailAsEnded(Callbacks, 0);
    return 0;
  }
  InputLock = std::move(InInputLock);
  // There is an outer call if that one waits, and its script has called a Blueprint that makes this one.
  FCallbacks* Outer = std::exchange(CallBeingMade, &Callbacks);
  const tfue::CallId Id = Send(*Script);
  InputLock.reset();
  const bool bWasAnswered = CallBeingMade == nullptr;
  CallBeingMade = Outer;
  if (!bWasAnswered) Calls.append(Id, MoveTemp(Callbacks));
  return HandleOf(Id);
}

bool FTensorFlowSession::Cancel(int64 Handle) {
  return Script->cancel(IdOf(Handle));
}

bool FTensorFlowSession::IsPending(int64 Handle) const {
  const tfue::CallId Id = IdOf(Handle);
  return !bHasEnded && (Calls.contains(Id) || Script->isPending(Id));
}

void FTensorFlowSession::End() {
  if (std::exchange(bHasEnded, true)) return;
  Live.erase(Number);
  Script->endPlay();
  for (const auto& [Id, Callbacks] : std::exchange(Calls, {})) FailAsEnded(Callbacks, HandleOf(Id));
}

void FTensorFlowSession::FailAsEnded(const FCallbacks& Callbacks, int64 Handle) const {
  FTensorFlowResult Result;
  Result.Text = TEXT("The script ended before it answered.");
  Result.Call = Handle;
  if (Callbacks.Done) return Callbacks.Done(Result);
  if (UTensorFlowComponent* Target = Component.Get()) Target->OnCallEnded.Broadcast(Result);
}

void FTensorFlowSession::onScriptEvent(const tfue::ScriptEvent& Event) {
  InputLock.reset();
  if (FCallbacks* Waiting = std::exchange(CallBeingMade, nullptr)) Calls.emplace(Event.call, std::move(*Waiting));
  UTensorFlowComponent* Target = Component.Get();
  if (!Target) return;
  const TSharedPtr<FTensorFlowSession> KeepAlive = Target->Session;  // A handler may replace it.
  const FTensorFlowResult Result = TensorFlow::ResultOf(Event, HandleOf(Event.call));
  if (Event.kind == tfue::EventKind::Error) {
    UE_LOG(LogTensorFlow, Error, TEXT("%s"), *Result.Text);
  }
  if (Event.kind == tfue::EventKind::PartialResult) return DeliverPartialResult(Event.call, Result);

  const auto Ended = Calls.find(Event.call);
  const bool bEndsCall = Ended != Calls.end();
  if (bEndsCall) {
    const FTensorFlowCallback Done = Calls.take(Ended).Done;
    if (Done) return Done(Result);
  }
  if (Event.kind == tfue::EventKind::Custom && Result.BinaryValues.IsValid()) {
    Target->OnBinaryEvent.Broadcast(TensorFlow::FromUtf8(Event.name), Result);
  } else if (bEndsCall || (Event.call != 0 && Result.BinaryValues.IsValid())) {
    Target->OnCallEnded.Broadcast(Result);
  }
  if (!bHasEnded) TensorFlow::BroadcastEvent(*Target, Event, Result);
}

void FTensorFlowSession::DeliverPartialResult(tfue::CallId Id, const FTensorFlowResult& Result) {
  if (const auto Found = Calls.find(Id); Found != Calls.end()) {
    if (const std::shared_ptr<FTensorFlowCallback> Partial = Found->second.Partial) return (*Partial)(Result);
    if (Found->second.Done) return;
  }
  Component->OnPartialResult.Broadcast(Result);
}

std::shared_ptr<tfue::Scene> FTensorFlowSession::scene() {
  return Component.IsValid() ? std::make_shared<FTensorFlowScene>(*Component.Get()) : nullptr;
}
