#pragma once

#include "CoreMinimal.h"
#include "Kismet/BlueprintFunctionLibrary.h"
#include "TensorFlowTensor.h"
#include "TensorFlowBlueprintLibrary.generated.h"

class UTexture;
class UTexture2D;
class UTextureRenderTarget2D;

/**
 * Between textures and floats, top row first. On the way to a texture, values are clamped to 0..1 and rounded, and NaN
 * is 0. A node that fails logs why, and gives None or an empty array.
 */
UCLASS()
class TENSORFLOW_API UTensorFlowBlueprintLibrary : public UBlueprintFunctionLibrary {
  GENERATED_BODY()

 public:
  /** One value a pixel: the mean of red, green and blue, from 0 to 1. */
  UFUNCTION(BlueprintPure, Category = "Utilities|TensorFlow",
            meta = (DisplayName = "ToGrayScaleFloatArray (Texture2D)", BlueprintAutocast))
  static TArray<float> Conv_GreyScaleTexture2DToFloatArray(UTexture2D* InTexture);

  /** Four values a pixel: red, green, blue and alpha, from 0 to 1. */
  UFUNCTION(BlueprintPure, Category = "Utilities|TensorFlow", meta = (DisplayName = "ToFloatArray (Texture2D)"))
  static TArray<float> Conv_Texture2DToFloatArray(UTexture2D* InTexture);

  /** One minus each value. */
  UFUNCTION(BlueprintPure, Category = "Utilities|TensorFlow", meta = (DisplayName = "InvertFloatArray"))
  static TArray<float> InvertFloatArray(const TArray<float>& InFloatArray);

  /** From one value a pixel. A size of (0, 0) makes a square. */
  UFUNCTION(BlueprintPure, Category = "Utilities|TensorFlow",
            meta = (DisplayName = "ToTexture2D (Grayscale Array)", BlueprintAutocast))
  static UTexture2D* Conv_GrayScaleFloatArrayToTexture2D(const TArray<float>& InFloatArray,
                                                         FVector2D Size = FVector2D(0, 0));

  /** From red, green, blue and alpha. A size of (0, 0) makes a square. */
  UFUNCTION(BlueprintPure, Category = "Utilities|TensorFlow", meta = (DisplayName = "ToTexture2D (Float Array)"))
  static UTexture2D* Conv_FloatArrayToTexture2D(const TArray<float>& InFloatArray, FVector2D Size = FVector2D(0, 0));

  /** A copy in colour. Waits for the GPU. A scene capture's alpha is not opacity: tick Opaque to show one. */
  UFUNCTION(BlueprintPure, Category = "Utilities|TensorFlow",
            meta = (DisplayName = "ToTexture2D (Render Target 2D)", BlueprintAutocast))
  static UTexture2D* Conv_RenderTargetTextureToTexture2D(UTextureRenderTarget2D* InTexture, bool bOpaque = false);

  /** Each byte times the scale. */
  UFUNCTION(BlueprintPure, Category = "Utilities|TensorFlow",
            meta = (DisplayName = "ToFloatArray (bytes)", BlueprintAutocast))
  static TArray<float> Conv_ByteToFloatArray(const TArray<uint8>& InByteArray, float Scale = 1.f);

  /** A 2D texture or a render target, as Send Texture Input would send it. */
  UFUNCTION(BlueprintCallable, Category = "Utilities|TensorFlow")
  static FTensorFlowTensor TextureToTensor(UTexture* Texture, FTensorFlowImageOptions Options);

  /** Shows what the model sees. The options give the range and the order of the channels; the shape gives the size. */
  UFUNCTION(BlueprintCallable, Category = "Utilities|TensorFlow")
  static UTexture2D* TensorToTexture(const FTensorFlowTensor& Tensor, FTensorFlowImageOptions Options);
};
