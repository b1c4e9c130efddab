#pragma once

#include "CoreMinimal.h"
#include "Kismet/BlueprintAsyncActionBase.h"
#include "Kismet/BlueprintFunctionLibrary.h"
#include "TensorFlowTensor.h"
#include "UObject/WeakObjectPtrTemplates.h"
#include "TensorFlowModelRun.generated.h"

DECLARE_DYNAMIC_MULTICAST_DELEGATE_ThreeParams(FTensorFlowOutputsEvent, const TArray<FTensorFlowTensor>&, Outputs,
                                               const TArray<FString>&, OutputNames, const FString&, Error);

/** Runs any .onnx file off the game thread, with no Python. One of the two pins fires, unless the level ends first. */
UCLASS()
class TENSORFLOW_API UTensorFlowModelRun : public UBlueprintAsyncActionBase {
  GENERATED_BODY()

 public:
  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowOutputsEvent OnSuccess;

  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowOutputsEvent OnFailure;

  /** File is relative to the project, and is loaded once in a level. Inputs and outputs are in the model's order. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|ONNX",
            meta = (DisplayName = "Run ONNX Model", BlueprintInternalUseOnly = "true",
                    WorldContext = "WorldContextObject"))
  static UTensorFlowModelRun* RunOnnxModel(UObject* WorldContextObject, const FString& File,
                                           const TArray<FTensorFlowTensor>& Inputs);

  void Activate() override;

 private:
  TWeakObjectPtr<UObject> Context;
  FString ModelFile;
  TArray<FTensorFlowTensor> ModelInputs;
};

UCLASS()
class TENSORFLOW_API UTensorFlowModelLibrary : public UBlueprintFunctionLibrary {
  GENERATED_BODY()

 public:
  /** Like Run ONNX Model, but on the game thread. The first call waits for the file to load, for ten seconds at most.
   */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|ONNX",
            meta = (DisplayName = "Run ONNX Model Blocking", WorldContext = "WorldContextObject"))
  static bool RunOnnxModelBlocking(UObject* WorldContextObject, const FString& File,
                                   const TArray<FTensorFlowTensor>& Inputs, TArray<FTensorFlowTensor>& Outputs,
                                   TArray<FString>& OutputNames, FString& Error);
};
