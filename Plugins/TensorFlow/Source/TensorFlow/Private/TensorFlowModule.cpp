#include "TensorFlowModule.h"

#include "Misc/CoreDelegates.h"
#include "Scripts/TensorFlowHost.h"
#include "Scripts/TensorFlowSession.h"
#include "TensorFlowCoreTypes.h"

DEFINE_LOG_CATEGORY(LogTensorFlow);

IMPLEMENT_MODULE(FTensorFlowModule, TensorFlow)

FTensorFlowModule& FTensorFlowModule::Get() {
  return FModuleManager::LoadModuleChecked<FTensorFlowModule>("TensorFlow");
}

void FTensorFlowModule::StartupModule() {
  Host = MakeShared<FTensorFlowHost>(*this);
  // The core ticker also runs while a game is paused, and in an editor that is not playing.
  TickHandle = FTSTicker::GetCoreTicker().AddTicker(FTickerDelegate::CreateLambda([this](float) {
    Host->Tick();
    return true;
  }));
  // Scripts get their grace period after the last End Play, which may ask for a save. If that has yet to come, they get
  // it when the module shuts down.
  ExitHandle = FCoreDelegates::OnPreExit.AddLambda([this] {
    if (!FTensorFlowSession::IsAnyLive()) Host->Shutdown();
  });
}

void FTensorFlowModule::ShutdownModule() {
  FCoreDelegates::OnPreExit.Remove(ExitHandle);
  FTSTicker::GetCoreTicker().RemoveTicker(TickHandle);
  Host->Shutdown();
  Host.Reset();
}

void FTensorFlowModule::Preload() {
  Host->Configured().preload();
}

void FTensorFlowModule::RunConsole(const FString& Code) {
  Host->Configured().runConsole(TensorFlow::ToUtf8(Code));
}

void FTensorFlowModule::RestartPython() {
  Host->Configured().restartPython();
}

bool FTensorFlowModule::RunCommand(const TArray<FString>& Arguments) {
  return Host->RunCommand(Arguments);
}
