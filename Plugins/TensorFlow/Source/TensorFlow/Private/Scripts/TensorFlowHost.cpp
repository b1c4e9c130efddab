#include "Scripts/TensorFlowHost.h"

#include "HAL/PlatformProperties.h"
#include "Interfaces/IPluginManager.h"
#include "Misc/Paths.h"
#include "Scripts/TensorFlowSession.h"
#include "TensorFlowCoreTypes.h"
#include "TensorFlowModule.h"
#include "TensorFlowPaths.h"
#include "TensorFlowSettings.h"

namespace {

#if PLATFORM_WINDOWS
const TCHAR* const EnginePythonProgram = TEXT("Binaries/ThirdParty/Python3/Win64/python.exe");
#elif PLATFORM_MAC
const TCHAR* const EnginePythonProgram = TEXT("Binaries/ThirdParty/Python3/Mac/bin/python3");
#else
const TCHAR* const EnginePythonProgram = TEXT("Binaries/ThirdParty/Python3/Linux/bin/python3");
#endif

}  // namespace

tfue::PythonSettings FTensorFlowHost::ReadSettings() {
  const auto FullPath = [](const FString& Path) { return TensorFlow::ToUtf8(FPaths::ConvertRelativePathToFull(Path)); };
  const UTensorFlowSettings& Chosen = *GetDefault<UTensorFlowSettings>();
  tfue::PythonSettings Settings;
  Settings.pluginFolder = FullPath(IPluginManager::Get().FindPlugin(TEXT("TensorFlow"))->GetBaseDir());
  Settings.projectFolder = FullPath(FPaths::ProjectDir());
  Settings.enginePython = FullPath(FPaths::EngineDir() / EnginePythonProgram);
  Settings.isEditor = GIsEditor;
  Settings.grace = tfue::Seconds(Chosen.GraceSeconds);
  Settings.stallReport = tfue::Seconds(Chosen.StallReportSeconds);
  // A packaged game carries its own Python. The developer's is not on the player's machine.
  Settings.isPackaged = FPlatformProperties::RequiresCookedData();
  if (!Settings.isPackaged) {
    const FString& Python = Chosen.BasePython.FilePath;
    if (!Python.IsEmpty()) Settings.python = TensorFlow::ToUtf8(TensorFlow::FullPathInProject(Python));
    Settings.usePythonAsIs = Chosen.bUsePythonAsIs;
    Settings.reloadsScripts = GIsEditor && Chosen.bReloadScriptsInEditor;
    Settings.allowsDebugger = Chosen.bAllowDebugger;
    Settings.debuggerPort = Chosen.DebuggerPort;
    Settings.waitsForDebugger = Chosen.bWaitForDebugger;
  }
  return Settings;
}

tfue::ScriptHost& FTensorFlowHost::Configured() {
  // They take effect at the next play, so a crowd's Begin Play reads them once.
  if (!FTensorFlowSession::IsAnyLive()) Scripts.configure(ReadSettings());
  return Scripts;
}

bool FTensorFlowHost::RunCommand(const TArray<FString>& Arguments) {
  if (Command) return false;
  Command = std::make_unique<tfue::BackgroundCommand>(ReadSettings(), TensorFlow::ToUtf8(Arguments));
  LastLineOfCommand.Empty();
  return true;
}

void FTensorFlowHost::Tick() {
  Scripts.tick();
  if (!Command) return;
  const tfue::BackgroundCommand::News Output = Command->poll();
  for (const std::string& Line : Output.lines) {
    onLog(tfue::LogLevel::Info, Line);
    if (!Line.empty()) LastLineOfCommand = TensorFlow::FromUtf8(Line);
  }
  using EState = FTensorFlowProgress::EState;
  if (Output.succeeded.has_value()) {
    Command.reset();
    Module.OnCommandProgress.Broadcast({*Output.succeeded ? EState::Succeeded : EState::Failed, LastLineOfCommand});
  } else if (!Output.lines.empty()) {
    Module.OnCommandProgress.Broadcast({EState::Running, LastLineOfCommand});
  }
}

void FTensorFlowHost::Shutdown() {
  Command.reset();
  Scripts.shutdown();
}

void FTensorFlowHost::onLog(tfue::LogLevel Level, const std::string& Text) {
  const FString Line = TensorFlow::FromUtf8(Text);
  if (Level == tfue::LogLevel::Error) {
    UE_LOG(LogTensorFlow, Error, TEXT("%s"), *Line);
  } else if (Level == tfue::LogLevel::Warning) {
    UE_LOG(LogTensorFlow, Warning, TEXT("%s"), *Line);
  } else {
    UE_LOG(LogTensorFlow, Display, TEXT("%s"), *Line);
  }
}

void FTensorFlowHost::onInstallProgress(const tfue::InstallProgress& Progress) {
  onLog(tfue::LogLevel::Info, Progress.text);
  // The enums list the same things in the same order.
  const FTensorFlowProgress Converted{static_cast<FTensorFlowProgress::EState>(Progress.state),
                                      TensorFlow::FromUtf8(Progress.text),
                                      static_cast<float>(Progress.fraction.value_or(-1))};
  Module.OnInstallProgress.Broadcast(Converted);
  FTensorFlowSession::BroadcastInstallProgress(Converted);
}
