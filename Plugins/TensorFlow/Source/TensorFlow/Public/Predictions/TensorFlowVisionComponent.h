#pragma once

#include "Components/ActorComponent.h"
#include "CoreMinimal.h"
#include "Engine/EngineTypes.h"
#include "Policy/TensorFlowDevice.h"
#include "Predictions/TensorFlowPredictions.h"
#include "TensorFlowTensor.h"
#include "UObject/SoftObjectPath.h"
#include "TensorFlowVisionComponent.generated.h"

class FTensorFlowCameraStream;
class UTexture;
class UTextureRenderTarget2D;

namespace TensorFlow {
struct FTexturePixels;
}

DECLARE_DYNAMIC_MULTICAST_DELEGATE_ThreeParams(FTensorFlowVisionEvent, const TArray<FTensorFlowTensor>&, Outputs,
                                               const TArray<FString>&, OutputNames, const FTensorFlowImagePlacement&,
                                               Placement);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FTensorFlowVisionErrorEvent, const FString&, Message);

/** Shows pictures to an .onnx file, with no Python. They are resized and run off the game thread. */
UCLASS(ClassGroup = "TensorFlow", meta = (BlueprintSpawnableComponent))
class TENSORFLOW_API UTensorFlowVisionComponent : public UActorComponent {
  GENERATED_BODY()

 public:
  UTensorFlowVisionComponent();

  /** A model with one input, relative to the project. Keep it under Content, and it is packaged with the game. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow",
            meta = (FilePathFilter = "onnx", RelativeToGameDir))
  FFilePath Model;

  /** The model's input gives what it declares: the size, the count of channels and where they are. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  FTensorFlowImageOptions ImageOptions;

  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow")
  ETensorFlowDevice Device = ETensorFlowDevice::Auto;

  /** How many cores one run may use. 0 is all. */
  UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "TensorFlow", meta = (ClampMin = "0"))
  int32 Threads = 1;

  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowVisionEvent OnOutputs;

  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowVisionErrorEvent OnError;

  /** Ends in one On Outputs or On Error, unless play ends first. A render target waits for the GPU. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  void RunOnTexture(UTexture* Texture);

  /** Runs on the newest picture whenever the model is free, and never waits for the GPU. An error stops it. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  void StartCameraStream(UTextureRenderTarget2D* RenderTarget);

  /** The run that is under way gives no event. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow")
  void StopCameraStream();

  void EndPlay(const EEndPlayReason::Type EndPlayReason) override;
  void TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* ThisTickFunction) override;

 private:
  /** Stream is the one that gave the picture, if any did. */
  void Run(const TensorFlow::FTexturePixels& Picture, TSharedPtr<FTensorFlowCameraStream> Stream);
  void Fail(const FString& Message);

  UPROPERTY(Transient)
  TObjectPtr<UTextureRenderTarget2D> CameraTarget;

  TSharedPtr<FTensorFlowCameraStream> CameraStream;
  bool bIsRunningCamera = false;
  int32 PlaysEnded = 0;
};
