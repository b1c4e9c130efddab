#include "Scripts/TensorFlowSession.h"

#include <utility>

#include "Json/TensorFlowPropertyJson.h"
#include "Scripts/TensorFlowHost.h"
#include "TensorFlowCoreTensors.h"
#include "TensorFlowCoreTypes.h"
#include "TensorFlowJsonLibrary.h"
#include "UObject/UnrealType.h"

namespace TensorFlow {
namespace {

tfue::ScriptOptions OptionsOf(const UTensorFlowComponent& Component) {
  tfue::ScriptOptions Options;
  Options.module = ToUtf8(Component.TensorFlowModule);
  static_assert(static_cast<tfue::Placement>(ETensorFlowPlacement::Remote) == tfue::Placement::Remote);
  Options.placement = static_cast<tfue::Placement>(Component.Placement);
  Options.remoteAddress = ToUtf8(Component.RemoteAddress);
  Options.remoteToken = ToUtf8(Component.RemoteToken);
  Options.shouldTrain = Component.ShouldTrainOnBeginPlay;
  Options.shouldRetrain = Component.ShouldRetrain;
  Options.isBlocking = !Component.ShouldUseMultithreading;
  Options.isVerbose = Component.VerbosePythonLog;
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
      return Event.tensor ? Component.OnTensorResults.Broadcast(Result.Tensor)
                          : Component.OnInputResults.Broadcast(Result.Text);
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
    case tfue::EventKind::Cancelled:
      return;
  }
}

FTensorFlowResult EndedResult() {
  return {false, TEXT("The script ended before it answered.")};
}

}  // namespace
}  // namespace TensorFlow

FTensorFlowSession::FTensorFlowSession(UTensorFlowComponent& InComponent) : Component(&InComponent) {
  FTensorFlowModule& Module = FTensorFlowModule::Get();
  Script = Module.GetHost().Configured().beginPlay(TensorFlow::OptionsOf(InComponent), *this);
  InstallHandle = Module.OnInstallProgress.AddLambda([Weak = Component](const FTensorFlowProgress& News) {
    if (Weak.IsValid()) Weak->OnInstallProgress.Broadcast(News.Fraction, News.Text);
  });
  ++LiveCount;
}

FTensorFlowSession::~FTensorFlowSession() {
  if (!bHasEnded) --LiveCount;
  Script->endPlay();
}

void FTensorFlowSession::Call(FTensorFlowCallback Done, TFunctionRef<tfue::CallId(tfue::Script&)> Send,
                              std::shared_ptr<const void> InLoan) {
  Loan = std::move(InLoan);
  tfue::CallId Id = 0;
  if (!bHasEnded) {
    CallbackOfCurrentCall = &Done;
    Id = Send(*Script);
    CallbackOfCurrentCall = nullptr;
  }
  Loan.reset();
  if (!Done) return;
  if (bHasEnded) return Done(TensorFlow::EndedResult());
  Callbacks.emplace(Id, MoveTemp(Done));
}

void FTensorFlowSession::End() {
  if (std::exchange(bHasEnded, true)) return;
  --LiveCount;
  Script->endPlay();
  FTensorFlowModule::Get().OnInstallProgress.Remove(InstallHandle);
  while (!Callbacks.empty()) TakeCallback(Callbacks.begin()->first)(TensorFlow::EndedResult());
}

FTensorFlowCallback FTensorFlowSession::TakeCallback(tfue::CallId Id) {
  const auto Found = Callbacks.find(Id);
  if (Found != Callbacks.end()) return MoveTemp(Callbacks.extract(Found).mapped());
  FTensorFlowCallback* Current = std::exchange(CallbackOfCurrentCall, nullptr);
  return Current ? std::exchange(*Current, nullptr) : FTensorFlowCallback();
}

// A handler may destroy this session, so nothing follows one.
void FTensorFlowSession::onScriptEvent(const tfue::ScriptEvent& Event) {
  Loan.reset();
  UTensorFlowComponent* Target = Component.Get();
  if (!Target || Event.kind == tfue::EventKind::PartialResult) return;
  FTensorFlowResult Result{Event.kind != tfue::EventKind::Error, TensorFlow::FromUtf8(Event.text)};
  if (Event.tensor) Result.Tensor = TensorFlow::FromCore(Event.tensor->view());
  if (!Result.bSuccess) {
    UE_LOG(LogTensorFlow, Error, TEXT("%s"), *Result.Text);
  }
  if (const FTensorFlowCallback Done = TakeCallback(Event.call)) return Done(Result);
  TensorFlow::BroadcastEvent(*Target, Event, Result);
}

/// A script may touch what a Blueprint may.
tfue::Result<const FProperty*> FTensorFlowSession::FindVariable(const std::string& Name) const {
  if (!Component.IsValid()) return tfue::Failure{"The component is gone."};
  const FString Wanted = TensorFlow::FromUtf8(Name);
  for (TFieldIterator<FProperty> Each(Component->GetClass()); Each; ++Each) {
    const FProperty* Property = *Each;
    if (Property->HasAnyPropertyFlags(CPF_BlueprintVisible) && Property->GetName() == Wanted) return Property;
  }
  return tfue::Failure{"The component has no property named " + Name + "."};
}

tfue::Result<std::string> FTensorFlowSession::getProperty(const std::string& Name) {
  const tfue::Result<const FProperty*> Found = FindVariable(Name);
  if (!Found) return Found.failure();
  return tfue::writeJson(TensorFlow::PropertyToJson(*Found, (*Found)->ContainerPtrToValuePtr<void>(Component.Get())));
}

tfue::Status FTensorFlowSession::setProperty(const std::string& Name, const std::string& Json) {
  const tfue::Result<const FProperty*> Found = FindVariable(Name);
  if (!Found) return Found.failure();
  if ((*Found)->HasAnyPropertyFlags(CPF_BlueprintReadOnly)) return tfue::Failure{Name + " is read-only."};
  const tfue::Result<tfue::Json> Value = tfue::parseJson(Json);
  if (!Value) return Value.failure();
  return TensorFlow::JsonToProperty(*Value, *Found, (*Found)->ContainerPtrToValuePtr<void>(Component.Get()));
}
