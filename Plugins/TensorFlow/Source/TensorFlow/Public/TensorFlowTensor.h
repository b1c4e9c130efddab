#pragma once

#include "CoreMinimal.h"
#include "TensorFlowTensor.generated.h"

/** Numbers in row-major order. To send one, fill Values, Integers or Doubles. A result always has Values. */
USTRUCT(BlueprintType)
struct TENSORFLOW_API FTensorFlowTensor {
  GENERATED_BODY()

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  TArray<float> Values;

  /** Leave it empty for a flat list. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  TArray<int32> Shape;

  /** Sent as int64. A result of 32-bit or 64-bit integers has them here, since Values may round them. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, AdvancedDisplay, Category = "TensorFlow")
  TArray<int64> Integers;

  /** Sent as float64. A result of that type has them here. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, AdvancedDisplay, Category = "TensorFlow")
  TArray<double> Doubles;
};

UENUM(BlueprintType)
enum class ETensorFlowChannels : uint8 { RGB, RGBA, BGR, BGRA, Grey };

UENUM(BlueprintType)
enum class ETensorFlowRange : uint8 {
  ZeroToOne UMETA(DisplayName = "0 to 1"),
  MinusOneToOne UMETA(DisplayName = "-1 to 1"),
  ImageNet UMETA(DisplayName = "ImageNet mean and deviation"),
  ZeroTo255 UMETA(DisplayName = "0 to 255"),
  Bytes UMETA(DisplayName = "0 to 255, sent as uint8")
};

/** How a texture becomes a tensor. */
USTRUCT(BlueprintType)
struct TENSORFLOW_API FTensorFlowImageOptions {
  GENERATED_BODY()

  /** 0 keeps the texture's proportions or, if the height is 0 too, its size. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow", meta = (ClampMin = "0"))
  int32 Width = 0;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow", meta = (ClampMin = "0"))
  int32 Height = 0;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  ETensorFlowChannels Channels = ETensorFlowChannels::RGB;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  ETensorFlowRange Range = ETensorFlowRange::ZeroToOne;

  /** Swaps dark and light. Alpha stays. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  bool bInvert = false;

  /** [channels, height, width] instead of [height, width, channels]. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  bool bChannelsFirst = false;

  /** Puts a dimension of 1 in front, as a Keras model expects. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  bool bAddBatch = false;
};

/** TensorFlow-Unreal's ImageStruct. As JSON it is what Send Json Input Texture sends. */
USTRUCT(BlueprintType)
struct TENSORFLOW_API FTensorFlowImageStruct {
  GENERATED_BODY()

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  TArray<float> Pixels;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  FVector2D Size = FVector2D::ZeroVector;
};
