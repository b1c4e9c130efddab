#pragma once

// Evidence: ue-mcp, Tempo.

#include "UObject/Object.h"

class UEnum {
 public:
  FString GetName() const { return StandInName; }
  /// Counts the _MAX entry that the engine adds.
  int32 NumEnums() const { return StandInEntries.Num() + 1; }
  int64 GetValueByIndex(int32 Index) const { return StandInEntries[Index].Value; }
  FString GetNameStringByIndex(int32 Index) const { return StandInEntries[Index].Name; }
  FString GetAuthoredNameStringByIndex(int32 Index) const { return StandInEntries[Index].AuthoredName; }

  struct FStandInEntry {
    FString Name, AuthoredName;
    int64 Value;
  };
  FString StandInName;
  TArray<FStandInEntry> StandInEntries;
};
