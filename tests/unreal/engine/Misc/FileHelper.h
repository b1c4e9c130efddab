#pragma once

#include "CoreMinimal.h"

struct FFileHelper {
  static bool LoadFileToArray(TArray<uint8>& Out, const TCHAR* Path);  // Evidence: Llama-Unreal.
};
