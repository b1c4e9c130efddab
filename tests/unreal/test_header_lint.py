"""The modules keep the header tool's rules, and each rule of the lint can fire."""

import pytest

from tests.unreal.header_tool.lint import RULES, lint
from tests.unreal.modules import module_files

HEADER = """#pragma once
#include "CoreMinimal.h"
#include "TensorFlowThing.generated.h"

class FHidden;
DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FTensorFlowDone, const TArray<float>&, Values);

UENUM(BlueprintType)
enum class ETensorFlowMode : uint8 { Fast UMETA(DisplayName = "Fast, {really}"), Slow };

USTRUCT(BlueprintType)
struct FTensorFlowPoint {
  GENERATED_BODY()

  UPROPERTY(BlueprintReadOnly, Category = "A")
  double Height = 0;
};

UCLASS()
class TENSORFLOW_API UTensorFlowThing : public UActorComponent {
  GENERATED_BODY()

 public:
  // UFUNCTION(BlueprintCallable) in a comment is nothing.
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "A")
  TMap<FString, int32> Counts;

  UPROPERTY(BlueprintAssignable)
  FTensorFlowDone OnDone;

  UPROPERTY()
  TObjectPtr<UTexture2D> Picture;

  UFUNCTION(BlueprintPure, Category = "B", meta = (AutoCreateRefTerm = "Extra"))
  bool Measure(const TArray<int32>& Extra, FTensorFlowPoint Point, float Scale = 1.f) const;

  UFUNCTION(BlueprintNativeEvent)
  void Observe(const FString& Label);

  UFUNCTION()
  void Handle(uint64 Anything);
};
"""
SOURCE = """#include "TensorFlowThing.h"
void UTensorFlowThing::Observe_Implementation(const FString& Label) {
  OnDone.AddDynamic(this, &UTensorFlowThing::Handle);
}
"""
BREAKAGES = [
    ("category", 'BlueprintPure, Category = "B",', "BlueprintPure,"),
    ("category", 'BlueprintReadWrite, Category = "A"', "BlueprintReadWrite"),
    ("prefix", "ETensorFlowMode", "EMode"),
    ("duplicate", "ETensorFlowMode", "ETensorFlowThing"),
    ("duplicate", "Measure", "Activate"),
    ("duplicate", "Measure", "Observe"),
    ("enum", ": uint8", ": int32"),
    ("blueprint-type", "USTRUCT(BlueprintType)", "USTRUCT()"),
    ("const-property", "double Height", "const double Height"),
    ("event-by-value", "Observe(const FString&", "Observe(TArray<float>"),
    ("auto-create", '"Extra"', '"Point"'),
    ("delegate", "&, Values", "& Values"),
    ("delegate", "const TArray<float>&,", "TMap<int32, float>,"),
    ("generated-include", "class FHidden;", '#include "Late.h"'),
    ("generated-body", "  GENERATED_BODY()\n\n public:", " public:"),
    ("pin-type", "float Scale", "uint32 Scale"),
    ("pin-type", "TMap<FString, int32>", "TArray<TArray<int32>>"),
    ("shadow", "float Scale", "float counts"),
    ("default", "= 1.f", "= 1 / 255.f"),
    ("event", "void Observe(", "virtual void Observe("),
    ("event", "Observe_Implementation", "Observe"),
    ("pure", "bool Measure", "void Measure"),
    ("pointer", "TObjectPtr<UTexture2D> Picture", "UTexture2D* Picture"),
    ("pointer", "uint64 Anything", "TObjectPtr<UObject> Anything"),
    ("unseen-pointer", "  UPROPERTY()\n", ""),
    ("private", " public:\n", ""),
    ("placement", "class FHidden;", "namespace Inner {"),
    ("placement", "  UFUNCTION()\n", "#if OUR_FEATURE\n  UFUNCTION()\n"),
    ("placement", "double Height = 0;", "double Height = 0;\n  UFUNCTION()\n  void Grow();"),
    ("initialiser", "Height = 0", "Height"),
    ("handler", "  UFUNCTION()\n", ""),
    ("unique-pointer", " public:", " public:\n  TUniquePtr<FHidden> Hidden;"),
    ("thunk", "BlueprintPure,", "BlueprintPure, CustomThunk,"),
    ("stand-in", "OnDone.AddDynamic(this, &UTensorFlowThing::Handle)", "OnDone.StandInListen(nullptr)"),
]


def rules_broken(folder, old="", new=""):
    files = {folder / "TensorFlowThing.h": HEADER, folder / "TensorFlowThing.cpp": SOURCE}
    for path, text in files.items():
        path.write_text(text.replace(old, new), "utf-8")
    return {problem.rule for problem in lint(files)}


def test_the_modules_keep_every_rule():
    assert [str(problem) for problem in lint(module_files(".h", ".cpp"))] == []


def test_a_sound_header_passes(tmp_path):
    assert rules_broken(tmp_path) == set()


@pytest.mark.parametrize(("rule", "old", "new"), BREAKAGES)
def test_a_broken_rule_fires_alone(tmp_path, rule, old, new):
    assert rules_broken(tmp_path, old, new) == {rule}


def test_every_rule_has_a_breakage():
    assert {rule for rule, _, _ in BREAKAGES} == set(RULES)
