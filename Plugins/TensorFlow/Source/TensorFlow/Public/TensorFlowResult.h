#pragma once

#include "CoreMinimal.h"
#include "Kismet/BlueprintFunctionLibrary.h"
#include "TensorFlowTensor.h"
#include "TensorFlowResult.generated.h"

class UTexture;
class UTexture2D;

namespace tfue {
class Attachments;
}

/** How a call ended, one of its partial results, or an event. Copies share its binary values. */
USTRUCT(BlueprintType)
struct TENSORFLOW_API FTensorFlowResult {
  GENERATED_BODY()

  UPROPERTY(BlueprintReadOnly, Category = "TensorFlow")
  bool bSuccess = false;

  /** The script's answer, or the error. A placeholder stands for each binary value. */
  UPROPERTY(BlueprintReadOnly, Category = "TensorFlow")
  FString Text;

  /** Where the call asked for one. */
  UPROPERTY(BlueprintReadOnly, Category = "TensorFlow")
  FTensorFlowTensor Tensor;

  /** The handle that the call returned. 0 for an event. */
  UPROPERTY(BlueprintReadOnly, Category = "TensorFlow")
  int64 Call = 0;

  UPROPERTY(BlueprintReadOnly, Category = "TensorFlow")
  bool bWasCancelled = false;

  TSharedPtr<tfue::Attachments> BinaryValues;  // Null if there are none. UTensorFlowResultLibrary reads them.
};

using FTensorFlowCallback = TFunction<void(const FTensorFlowResult&)>;

UENUM(BlueprintType)
enum class ETensorFlowBinaryKind : uint8 { Tensor, Picture, Sound, Bytes };

/**
 * The binary values of a result, by their paths in its JSON, such as "masks.0". The empty path is the whole result.
 * A node that fails logs why, and gives false or None. Game thread only.
 */
UCLASS()
class TENSORFLOW_API UTensorFlowResultLibrary : public UBlueprintFunctionLibrary {
  GENERATED_BODY()

 public:
  /** The path and the kind of each, in the order of the JSON. */
  UFUNCTION(BlueprintPure, Category = "TensorFlow|Result")
  static void GetResultPaths(const FTensorFlowResult& Result, TArray<FString>& Paths,
                             TArray<ETensorFlowBinaryKind>& Kinds);

  /** A tensor, or the numbers of any other binary value. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Result")
  static bool GetResultTensor(const FTensorFlowResult& Result, const FString& Path, FTensorFlowTensor& Tensor);

  /** The elements of a tensor of any type. Fails unless each is a whole number. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Result")
  static bool GetResultIntegers(const FTensorFlowResult& Result, const FString& Path, TArray<int64>& Integers,
                                TArray<int32>& Shape);

  /** Interleaved samples from -1 to 1. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Result")
  static bool GetResultSound(const FTensorFlowResult& Result, const FString& Path, TArray<float>& Samples,
                             int32& SampleRate, int32& Channels);

  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Result")
  static bool GetResultBytes(const FTensorFlowResult& Result, const FString& Path, TArray<uint8>& Bytes);

  /** A picture, as a new texture. For one in every frame, use Write Result Picture. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Result")
  static UTexture2D* GetResultPicture(const FTensorFlowResult& Result, const FString& Path);

  /** Writes a picture into a 2D texture or a render target of the same size. The render thread does the work. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Result")
  static bool WriteResultPicture(const FTensorFlowResult& Result, const FString& Path, UTexture* Target);
};
