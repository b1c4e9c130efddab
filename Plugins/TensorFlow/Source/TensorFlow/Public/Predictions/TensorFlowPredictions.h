#pragma once

#include "CoreMinimal.h"
#include "TensorFlowPredictions.generated.h"

/** Where a picture lies in the tensor that was made from it. All is in pixels, from the top left. */
USTRUCT(BlueprintType)
struct TENSORFLOW_API FTensorFlowImagePlacement {
  GENERATED_BODY()

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  FVector2D PictureSize = FVector2D::ZeroVector;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  FVector2D TensorSize = FVector2D::ZeroVector;

  /** Of the part of the picture that the model sees. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  FVector2D SourcePosition = FVector2D::ZeroVector;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  FVector2D SourceSize = FVector2D::ZeroVector;

  /** Of that part in the tensor. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  FVector2D TargetPosition = FVector2D::ZeroVector;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  FVector2D TargetSize = FVector2D::ZeroVector;
};

USTRUCT(BlueprintType)
struct TENSORFLOW_API FTensorFlowClassScore {
  GENERATED_BODY()

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  int32 Index = 0;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  FString Label;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  float Score = 0;
};

USTRUCT(BlueprintType)
struct TENSORFLOW_API FTensorFlowDetection {
  GENERATED_BODY()

  /** Of its class. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  int32 Index = 0;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  FString Label;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  float Score = 0;

  /** The top left corner, in the picture's pixels. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  FVector2D Position = FVector2D::ZeroVector;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  FVector2D Size = FVector2D::ZeroVector;
};

UENUM(BlueprintType)
enum class ETensorFlowBoxLayout : uint8 {
  YoloV8 UMETA(DisplayName = "YOLOv8: 4 + classes by boxes"),
  YoloV5 UMETA(DisplayName = "YOLOv5: boxes by 5 + classes"),
  Rows UMETA(DisplayName = "Rows of corners, score and class"),
  Detr UMETA(DisplayName = "DETR: logits and boxes"),
  Separate UMETA(DisplayName = "Separate corners, scores and classes")
};

USTRUCT(BlueprintType)
struct TENSORFLOW_API FTensorFlowBoxOptions {
  GENERATED_BODY()

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  ETensorFlowBoxLayout Layout = ETensorFlowBoxLayout::YoloV8;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  float MinScore = 0.25f;

  /** A box goes if its intersection over union with a better one is above this. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow", meta = (ClampMin = "0", ClampMax = "1"))
  float MaxOverlap = 0.45f;

  /** A box also suppresses those of other classes. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  bool bAcrossClasses = false;

  /** The model's coordinates run from 0 to 1. DETR's always do. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  bool bNormalised = false;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow", meta = (ClampMin = "1"))
  int32 MaxBoxes = 300;
};

UENUM(BlueprintType)
enum class ETensorFlowMaskLayout : uint8 { ClassesFirst, ClassesLast, ClassIndices, Probabilities, Logits };
