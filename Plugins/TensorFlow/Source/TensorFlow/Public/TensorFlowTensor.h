#pragma once

#include "CoreMinimal.h"
#include "TensorFlowTensor.generated.h"

USTRUCT(BlueprintType)
struct TENSORFLOW_API FTensorFlowShape {
  GENERATED_BODY()

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  TArray<int32> Shape;
};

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

  /** For ONNX models: the elements of a tensor of strings, in place of numbers. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, AdvancedDisplay, Category = "TensorFlow")
  TArray<FString> Texts;

  /** For ONNX models: a map's keys, such as scikit-learn's classes. One for each place along the last dimension. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, AdvancedDisplay, Category = "TensorFlow")
  TArray<FString> Keys;

  /** For ONNX models: the shape of each tensor in a sequence. See Make Sequence and Split Sequence. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, AdvancedDisplay, Category = "TensorFlow")
  TArray<FTensorFlowShape> ItemShapes;

  /** For ONNX models: the input that it is for. Leave it empty to go by the order. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, AdvancedDisplay, Category = "TensorFlow")
  FString InputName;
};

UENUM(BlueprintType)
enum class ETensorFlowChannels : uint8 { RGB, RGBA, BGR, BGRA, Grey };

UENUM(BlueprintType)
enum class ETensorFlowRange : uint8 {
  ZeroToOne UMETA(DisplayName = "0 to 1"),
  MinusOneToOne UMETA(DisplayName = "-1 to 1"),
  ImageNet UMETA(DisplayName = "ImageNet mean and deviation"),
  ZeroTo255 UMETA(DisplayName = "0 to 255"),
  Bytes UMETA(DisplayName = "0 to 255, sent as uint8"),
  Custom UMETA(DisplayName = "Custom mean and deviation")
};

/** How a picture comes to a size of other proportions. */
UENUM(BlueprintType)
enum class ETensorFlowFit : uint8 {
  Stretch,
  /** Fills the size, and loses what stands out on both sides. */
  Crop,
  /** Shows it all, between two bars. */
  Letterbox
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

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  ETensorFlowFit Fit = ETensorFlowFit::Stretch;

  /** The top left corner of the part of the texture to use, in pixels. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, AdvancedDisplay, Category = "TensorFlow")
  FVector2D RegionPosition = FVector2D::ZeroVector;

  /** Leave it at 0, 0 to use the whole texture. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, AdvancedDisplay, Category = "TensorFlow")
  FVector2D RegionSize = FVector2D::ZeroVector;

  /** How much of each side is kept, around the middle. ImageNet's models often keep 0.875. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, AdvancedDisplay, Category = "TensorFlow",
            meta = (ClampMin = "0", ClampMax = "1"))
  double CropShare = 1;

  /** The grey of a letterbox's bars. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, AdvancedDisplay, Category = "TensorFlow")
  uint8 BarLevel = 114;

  /** For the custom range: red, green and blue, on a scale of 0 to 1. Grey takes the first. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, AdvancedDisplay, Category = "TensorFlow")
  FVector Mean = FVector::ZeroVector;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, AdvancedDisplay, Category = "TensorFlow")
  FVector Deviation = FVector(1, 1, 1);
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
