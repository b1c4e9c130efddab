#pragma once

// Evidence: UnrealRoboticsLab, Tempo, Llama-Unreal; sentry-unreal for the flags of 5.5.

#include "CoreMinimal.h"
#include "Misc/EngineVersionComparison.h"

#if UE_VERSION_OLDER_THAN(5, 5, 0)
struct EAutomationTestFlags {
  enum Type { EditorContext = 1, ProductFilter = 2 };
};
#else
enum class EAutomationTestFlags { EditorContext = 1, ProductFilter = 2 };
constexpr EAutomationTestFlags operator|(EAutomationTestFlags A, EAutomationTestFlags B) {
  return static_cast<EAutomationTestFlags>(static_cast<int>(A) | static_cast<int>(B));
}
#endif

class FAutomationTestBase {
 public:
  explicit FAutomationTestBase(const char* Name, auto /*Flags*/) { StandInTests().Add(Name, this); }
  virtual ~FAutomationTestBase() = default;
  virtual bool RunTest(const FString& Parameters) = 0;
  bool TestTrue(const TCHAR* What, bool bHolds) { return bHolds || (StandInErrors.Add(What), false); }
  bool TestEqual(const TCHAR* What, const FString& Actual, const FString& Expected) {
    return TestTrue(*(What + (TEXT(": ") + Actual)), Actual == Expected);
  }
  void AddWarning(const FString&) {}

  static TMap<FName, FAutomationTestBase*>& StandInTests() {
    static TMap<FName, FAutomationTestBase*> Tests;
    return Tests;
  }
  TArray<FString> StandInErrors;
};

#define IMPLEMENT_SIMPLE_AUTOMATION_TEST(Class, Name, Flags) \
  struct Class : FAutomationTestBase {                       \
    Class() : FAutomationTestBase(Name, Flags) {}            \
    bool RunTest(const FString& Parameters) override;        \
  } Class##Instance;
