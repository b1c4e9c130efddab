#pragma once

#include "CoreMinimal.h"
#include "Framework/Commands/InputChord.h"
#include "HAL/IConsoleManager.h"
#include "Misc/EngineVersionComparison.h"

/// A language in the Output Log's list, beside Cmd: Python, in the interpreter that runs the scripts.
class FTensorFlowConsole final : public IConsoleCommandExecutor {
 public:
  FName GetName() const override { return TEXT("TensorFlow"); }
  FText GetDisplayName() const override;
  FText GetDescription() const override;
  FText GetHintText() const override;
  bool Exec(const TCHAR* Input) override;
  void GetExecHistory(TArray<FString>& Out) override { Out = History; }
  bool AllowHotKeyClose() const override { return false; }
  bool AllowMultiLine() const override { return true; }
  FInputChord GetHotKey() const override { return FInputChord(); }
  FInputChord GetIterateExecutorHotKey() const override { return FInputChord(); }
#if UE_VERSION_OLDER_THAN(5, 5, 0)
  void GetAutoCompleteSuggestions(const TCHAR* Input, TArray<FString>& Out) override {}
#else
  void GetSuggestedCompletions(const TCHAR* Input, TArray<FConsoleSuggestion>& Out) override {}
#endif

 private:
  TArray<FString> History;
};
