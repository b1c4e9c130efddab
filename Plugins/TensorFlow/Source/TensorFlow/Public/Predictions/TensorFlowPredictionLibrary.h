#pragma once

#include "CoreMinimal.h"
#include "Kismet/BlueprintFunctionLibrary.h"
#include "Predictions/TensorFlowPredictions.h"
#include "TensorFlowTensor.h"
#include "TensorFlowPredictionLibrary.generated.h"

class UTexture;
class UTexture2D;

/** From a model's outputs to labels, boxes and masks. A node that fails logs why, and gives false or None. */
UCLASS()
class TENSORFLOW_API UTensorFlowPredictionLibrary : public UBlueprintFunctionLibrary {
  GENERATED_BODY()

 public:
  /** File is relative to the project: a label on each line, or JSON such as a Hugging Face config.json. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Predictions")
  static bool LoadLabels(const FString& File, TArray<FString>& Labels);

  /** Turns logits into probabilities, along the last dimension. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Predictions")
  static bool Softmax(const FTensorFlowTensor& Logits, FTensorFlowTensor& Probabilities);

  /** The best classes of one row of scores, best first. With no labels, a class map's keys or the indices serve. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Predictions", meta = (AutoCreateRefTerm = "Labels"))
  static bool TopClasses(const FTensorFlowTensor& Scores, const TArray<FString>& Labels,
                         TArray<FTensorFlowClassScore>& Classes, int32 Count = 5, bool bSoftmax = false);

  /** Where Texture To Tensor puts a picture of this size, for Decode Boxes and Mask To Texture. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Predictions")
  static bool GetImagePlacement(int32 PictureWidth, int32 PictureHeight, FTensorFlowImageOptions Options,
                                FTensorFlowImagePlacement& Placement);

  /** A detector's boxes in the picture's pixels, best first, after non-maximum suppression. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Predictions", meta = (AutoCreateRefTerm = "Labels"))
  static bool DecodeBoxes(const TArray<FTensorFlowTensor>& Outputs, const FTensorFlowImagePlacement& Placement,
                          FTensorFlowBoxOptions Options, const TArray<FString>& Labels,
                          TArray<FTensorFlowDetection>& Boxes);

  /** A new texture that lies over the picture. With Only Class at -1, each class has a colour and class 0 is clear. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Predictions")
  static UTexture2D* MaskToTexture(const FTensorFlowTensor& Mask, const FTensorFlowImagePlacement& Placement,
                                   ETensorFlowMaskLayout Layout, int32 OnlyClass = -1);

  /** The same into a texture or a render target of the picture's size. Use it for a mask in every frame. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Predictions")
  static bool WriteMask(UTexture* Target, const FTensorFlowTensor& Mask, const FTensorFlowImagePlacement& Placement,
                        ETensorFlowMaskLayout Layout, int32 OnlyClass = -1);
};
