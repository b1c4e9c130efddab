#pragma once

#include <memory>

#include "Core/Python/BackgroundCommand.h"
#include "Core/Scripts/ScriptHost.h"
#include "CoreMinimal.h"

class FTensorFlowModule;

/// The engine, as the core sees it: where things are, the log, and the frame.
class FTensorFlowHost final : public tfue::HostListener {
 public:
  explicit FTensorFlowHost(FTensorFlowModule& InModule) : Module(InModule), Scripts(ReadSettings(), *this) {}

  /// The project's settings and folders, as they are now.
  static tfue::PythonSettings ReadSettings();

  /// The core's host, told of the current settings unless a play is going on.
  tfue::ScriptHost& Configured();

  bool RunCommand(const TArray<FString>& Arguments);
  void Tick();
  void Shutdown();

 private:
  void onLog(tfue::LogLevel Level, const std::string& Text) override;
  void onInstallProgress(const tfue::InstallProgress& Progress) override;

  FTensorFlowModule& Module;
  tfue::ScriptHost Scripts;
  std::unique_ptr<tfue::BackgroundCommand> Command;
  FString LastLineOfCommand;
};
