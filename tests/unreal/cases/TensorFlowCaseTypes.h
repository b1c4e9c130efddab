#pragma once

#include "CoreMinimal.h"
#include "TensorFlowComponent.h"
#include "TensorFlowCaseTypes.generated.h"

UENUM(BlueprintType)
enum class ETensorFlowCaseTeam : uint8 { Red, Blue };

USTRUCT(BlueprintType)
struct FTensorFlowCasePlayer {
  GENERATED_BODY()

  UPROPERTY()
  int32 PlayerID = 7;

  UPROPERTY()
  FVector BallPosition = FVector(1, 2.5, 3);

  UPROPERTY()
  ETensorFlowCaseTeam Team = ETensorFlowCaseTeam::Red;
};

USTRUCT(BlueprintType)
struct FTensorFlowCaseMatch {
  GENERATED_BODY()

  UPROPERTY()
  bool bDone = false;

  UPROPERTY()
  float Speed = 0.1f;

  UPROPERTY()
  int64 Ticks = 9007199254740993;

  UPROPERTY()
  FString Title = TEXT("é \"q\"");

  UPROPERTY()
  FName Map = TEXT("Arena");

  UPROPERTY()
  FText Motto;

  UPROPERTY()
  TArray<uint8> Bytes;

  UPROPERTY()
  TArray<FTensorFlowCasePlayer> Players;

  UPROPERTY()
  TMap<FString, double> Scores;

  UPROPERTY()
  TMap<int32, bool> Doors;

  UPROPERTY()
  TSet<int32> Visited;

  UPROPERTY()
  int32 Pair[2] = {1, 2};

  UPROPERTY()
  TObjectPtr<UObject> Referee;
};

/// As a Blueprint subclass with variables.
UCLASS()
class UTensorFlowCaseComponent : public UTensorFlowComponent {
  GENERATED_BODY()

 public:
  UPROPERTY(BlueprintReadWrite)
  FTensorFlowCasePlayer Striker;

  UPROPERTY(BlueprintReadOnly)
  int32 Goals = 0;
};
