#pragma once

// Evidence: LuaMachine, and Epic's pages on FConsoleCommandExecutor for 5.4 and 5.5.

#include "CoreMinimal.h"
#include "Misc/EngineVersionComparison.h"

struct FInputChord;

class IConsoleCommandExecutor {
 public:
  virtual ~IConsoleCommandExecutor() = default;
  static FName ModularFeatureName() { return "ConsoleCommandExecutor"; }
  virtual FName GetName() const = 0;
  virtual FText GetDisplayName() const = 0;
  virtual FText GetDescription() const = 0;
  virtual FText GetHintText() const = 0;
  virtual bool Exec(const TCHAR* Input) = 0;
  virtual void GetExecHistory(TArray<FString>& Out) = 0;
  virtual bool AllowHotKeyClose() const = 0;
  virtual bool AllowMultiLine() const = 0;
  virtual FInputChord GetHotKey() const = 0;
  virtual FInputChord GetIterateExecutorHotKey() const = 0;
#if UE_VERSION_OLDER_THAN(5, 5, 0)
  virtual void GetAutoCompleteSuggestions(const TCHAR* Input, TArray<FString>& Out) = 0;
#else
  virtual void GetSuggestedCompletions(const TCHAR* Input, TArray<struct FConsoleSuggestion>& Out) = 0;
#endif
};
