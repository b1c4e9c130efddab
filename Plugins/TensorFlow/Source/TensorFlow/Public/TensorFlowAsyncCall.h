#pragma once

#include "CoreMinimal.h"
#include "Kismet/BlueprintAsyncActionBase.h"
#include "TensorFlowComponent.h"
#include "UObject/WeakObjectPtrTemplates.h"
#include "TensorFlowAsyncCall.generated.h"

DECLARE_DYNAMIC_MULTICAST_DELEGATE_FourParams(FTensorFlowAnswerEvent, const FString&, Results, const FTensorFlowTensor&,
                                              TensorResults, const FString&, Error, const FTensorFlowResult&, Result);

/**
 * A call whose own answer comes out of its node, and out of no event of the component. After its partial results,
 * exactly one of On Success, On Failure and On Cancelled fires.
 */
UCLASS(BlueprintType, meta = (ExposedAsyncProxy = "AsyncCall"))
class TENSORFLOW_API UTensorFlowAsyncCall : public UBlueprintAsyncActionBase {
  GENERATED_BODY()

 public:
  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowAnswerEvent OnSuccess;

  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowAnswerEvent OnFailure;

  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowAnswerEvent OnPartialResult;

  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowAnswerEvent OnCancelled;

  /** Ends the call through On Cancelled, whether it waits or runs. False if its outcome has come already. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Async")
  bool Cancel();

  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Async", meta = (BlueprintInternalUseOnly = "true"))
  static UTensorFlowAsyncCall* SendJsonInputAsync(UTensorFlowComponent* Component, const FString& InputData);

  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Async", meta = (BlueprintInternalUseOnly = "true"))
  static UTensorFlowAsyncCall* SendJsonInputTextureAsync(UTensorFlowComponent* Component, UTexture2D* Texture,
                                                         bool Invert = false);

  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Async", meta = (BlueprintInternalUseOnly = "true"))
  static UTensorFlowAsyncCall* SendTensorInputAsync(UTensorFlowComponent* Component, const FTensorFlowTensor& Tensor,
                                                    bool bTensorResult = false);

  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Async", meta = (BlueprintInternalUseOnly = "true"))
  static UTensorFlowAsyncCall* SendTextureInputAsync(UTensorFlowComponent* Component, UTexture* Texture,
                                                     FTensorFlowImageOptions Options, bool bTensorResult = false);

  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Async", meta = (BlueprintInternalUseOnly = "true"))
  static UTensorFlowAsyncCall* SendFloatArrayInputAsync(UTensorFlowComponent* Component, const TArray<float>& Values,
                                                        bool bTensorResult = false);

  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Async", meta = (BlueprintInternalUseOnly = "true"))
  static UTensorFlowAsyncCall* CallCustomFunctionAsync(UTensorFlowComponent* Component, const FString& FunctionName,
                                                       const FString& JsonArgs);

  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Async",
            meta = (BlueprintInternalUseOnly = "true", AutoCreateRefTerm = "Tensors"))
  static UTensorFlowAsyncCall* SendFunctionCallAsync(UTensorFlowComponent* Component, const FString& FunctionName,
                                                     const FString& JsonArgs,
                                                     const TMap<FString, FTensorFlowTensor>& Tensors,
                                                     bool bTensorResult = false);

  /** Succeeds, with the summary, when training has ended. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Async", meta = (BlueprintInternalUseOnly = "true"))
  static UTensorFlowAsyncCall* TrainAsync(UTensorFlowComponent* Component);

  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Async", meta = (BlueprintInternalUseOnly = "true"))
  static UTensorFlowAsyncCall* SaveModelAsync(UTensorFlowComponent* Component, const FString& ModelName);

  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Async", meta = (BlueprintInternalUseOnly = "true"))
  static UTensorFlowAsyncCall* LoadModelAsync(UTensorFlowComponent* Component, const FString& ModelName);

  void Activate() override;

 private:
  using FSender = TFunction<int64(FTensorFlowCallback Done, FTensorFlowCallback Partial)>;

  /** A node binds its pins and then activates, with no collection between, so the sender may hold plain pointers. */
  static UTensorFlowAsyncCall* Prepare(UTensorFlowComponent* Component, FSender InSend);
  void Finish(const FTensorFlowResult& Result);

  FSender Send;
  TWeakObjectPtr<UTensorFlowComponent> Target;
  int64 Handle = 0;
};
