#pragma once

// Evidence: every open plugin. The header tool beside this folder writes what GENERATED_BODY stands for.

#include "CoreMinimal.h"

#define UCLASS(...)
#define USTRUCT(...)
#define UENUM(...)
#define UMETA(...)
#define UPROPERTY(...)
#define UFUNCTION(...)
#define UPARAM(...)

#define STAND_IN_JOIN_NOW(File, Line) File##_##Line
#define STAND_IN_JOIN(File, Line) STAND_IN_JOIN_NOW(File, Line)
#define GENERATED_BODY() STAND_IN_JOIN(CURRENT_FILE_ID, __LINE__)

class UClass;
class UEnum;
class UFunction;
class UObject;
class UScriptStruct;
struct FFrame;

#define RESULT_PARAM StandInResult
#define DEFINE_FUNCTION(Name) void Name([[maybe_unused]] UObject* Context, FFrame& Stack, void* const RESULT_PARAM)
#define DECLARE_FUNCTION(Name) static DEFINE_FUNCTION(Name)

enum EPropertyFlags : uint64 {
  CPF_None = 0,
  CPF_Edit = 1,
  CPF_BlueprintVisible = 4,
  CPF_BlueprintReadOnly = 16,
  CPF_ConstParm = 2,
  CPF_Parm = 0x80,
  CPF_OutParm = 0x100,
  CPF_ReturnParm = 0x400,
  CPF_ReferenceParm = 0x8000000,
  CPF_BlueprintAssignable = 0x10000000
};
enum EFunctionFlags : uint32 {
  FUNC_Static = 0x2000,
  FUNC_BlueprintCallable = 0x4000000,
  FUNC_BlueprintPure = 0x10000000,
  FUNC_EditorOnly = 0x20000000
};

template <typename T>
UEnum* StaticEnum() {
  return nullptr;
}
