#pragma once

#include "CoreMinimal.h"
#include "Kismet/BlueprintAsyncActionBase.h"
#include "TensorFlowComponent.h"
#include "TensorFlowAsyncCall.generated.h"

DECLARE_DYNAMIC_MULTICAST_DELEGATE_ThreeParams(FTensorFlowAnswerEvent, const FString&, Results,
                                               const FTensorFlowTensor&, TensorResults, const FString&, Error);

/** A call whose own answer comes out of its node: exactly one of the two pins fires, and no event of the component. */
UCLASS()
class TENSORFLOW_API UTensorFlowAsyncCall : public UBlueprintAsyncActionBase {
  GENERATED_BODY()

 public:
  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowAnswerEvent OnSuccess;

  UPROPERTY(BlueprintAssignable, Category = "TensorFlow")
  FTensorFlowAnswerEvent OnFailure;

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

  /** Succeeds, with the summary, when training has ended. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Async", meta = (BlueprintInternalUseOnly = "true"))
  static UTensorFlowAsyncCall* TrainAsync(UTensorFlowComponent* Component);

  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Async", meta = (BlueprintInternalUseOnly = "true"))
  static UTensorFlowAsyncCall* SaveModelAsync(UTensorFlowComponent* Component, const FString& ModelName);

  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Async", meta = (BlueprintInternalUseOnly = "true"))
  static UTensorFlowAsyncCall* LoadModelAsync(UTensorFlowComponent* Component, const FString& ModelName);

  void Activate() override;

 private:
  using FSender = TFunction<void(FTensorFlowCallback)>;

  /** A node binds its pins and then activates, with no collection between, so the sender may hold plain pointers. */
  static UTensorFlowAsyncCall* Prepare(UTensorFlowComponent* Component, FSender InSend);
  void Finish(const FTensorFlowResult& Result);

  FSender Send;
};
