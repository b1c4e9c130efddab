#pragma once

#include "CoreMinimal.h"
#include "Kismet/BlueprintAsyncActionBase.h"
#include "Kismet/BlueprintFunctionLibrary.h"
#include "Policy/TensorFlowDevice.h"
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

  /**
   * File is relative to the project, and is loaded once in a level. Inputs go by their Input Name, or else by their
   * order. Threads is how many cores the run may use, and 0 is all.
   */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|ONNX",
            meta = (DisplayName = "Run ONNX Model", BlueprintInternalUseOnly = "true",
                    WorldContext = "WorldContextObject", AutoCreateRefTerm = "Inputs",
                    AdvancedDisplay = "Device,Threads"))
  static UTensorFlowModelRun* RunOnnxModel(UObject* WorldContextObject, const FString& File,
                                           const TArray<FTensorFlowTensor>& Inputs,
                                           ETensorFlowDevice Device = ETensorFlowDevice::Auto, int32 Threads = 1);

  void Activate() override;

 private:
  TWeakObjectPtr<UObject> Context;
  FString ModelFile;
  TArray<FTensorFlowTensor> ModelInputs;
  ETensorFlowDevice ModelDevice = ETensorFlowDevice::Auto;
  int32 ModelThreads = 1;
};

UCLASS()
class TENSORFLOW_API UTensorFlowModelLibrary : public UBlueprintFunctionLibrary {
  GENERATED_BODY()

 public:
  /** Like Run ONNX Model, but on the game thread. The first call waits for the file to load, for ten seconds at most.
   */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|ONNX",
            meta = (DisplayName = "Run ONNX Model Blocking", WorldContext = "WorldContextObject",
                    AutoCreateRefTerm = "Inputs", AdvancedDisplay = "Device,Threads"))
  static bool RunOnnxModelBlocking(UObject* WorldContextObject, const FString& File,
                                   const TArray<FTensorFlowTensor>& Inputs, TArray<FTensorFlowTensor>& Outputs,
                                   TArray<FString>& OutputNames, FString& Error,
                                   ETensorFlowDevice Device = ETensorFlowDevice::Auto, int32 Threads = 1);

  /** Such as "the GPU: 2 ms a run, against 30 ms on the CPU." It is empty until the file has a device. */
  UFUNCTION(BlueprintPure, Category = "TensorFlow|ONNX",
            meta = (DisplayName = "Get ONNX Model Device", WorldContext = "WorldContextObject"))
  static FString GetOnnxModelDevice(UObject* WorldContextObject, const FString& File);

  UFUNCTION(BlueprintCallable, Category = "TensorFlow|ONNX")
  static bool FindOutput(const TArray<FTensorFlowTensor>& Outputs, const TArray<FString>& OutputNames,
                         const FString& Name, FTensorFlowTensor& Output);

  /** For an input that is a sequence. The tensors may differ in shape. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|ONNX")
  static bool MakeSequence(const TArray<FTensorFlowTensor>& Tensors, FTensorFlowTensor& Sequence);

  /** The tensors of a sequence, or the rows of any other tensor, such as each class map of a batch. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|ONNX")
  static bool SplitSequence(const FTensorFlowTensor& Sequence, TArray<FTensorFlowTensor>& Tensors);
};
