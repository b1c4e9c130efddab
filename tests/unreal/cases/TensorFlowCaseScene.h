#pragma once

#include "CoreMinimal.h"
#include "GameFramework/Actor.h"
#include "TensorFlowCaseTypes.h"
#include "TensorFlowCaseScene.generated.h"

DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FTensorFlowCaseHurtEvent, AActor*, Attacker, const FString&, Weapon);

/// As a Blueprint actor. SceneCases.cpp gives it functions.
UCLASS()
class ATensorFlowCaseOrc : public AActor {
  GENERATED_BODY()

 public:
  UPROPERTY(BlueprintReadWrite)
  float Health = 90;

  UPROPERTY(BlueprintReadWrite)
  FVector Home = FVector(1, 2, 3);

  UPROPERTY(BlueprintReadWrite)
  TObjectPtr<AActor> Target;

  UPROPERTY(BlueprintReadWrite)
  TArray<TObjectPtr<AActor>> Friends;

  UPROPERTY(BlueprintReadWrite)
  TObjectPtr<UObject> Loot;

  UPROPERTY(BlueprintReadOnly)
  int32 Level = 3;

  UPROPERTY()
  int32 Secret = 0;

  UPROPERTY(BlueprintAssignable)
  FTensorFlowCaseHurtEvent OnHurt;
};

USTRUCT()
struct FTensorFlowCaseLatentInfo {
  GENERATED_BODY()

  UPROPERTY()
  int32 Linkage = 0;
};
