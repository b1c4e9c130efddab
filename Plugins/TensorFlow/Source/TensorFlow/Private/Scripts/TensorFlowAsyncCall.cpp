#include "TensorFlowAsyncCall.h"

#include "TensorFlowModule.h"
#include "UObject/WeakObjectPtrTemplates.h"

UTensorFlowAsyncCall* UTensorFlowAsyncCall::Prepare(UTensorFlowComponent* Component, FSender InSend) {
  UTensorFlowAsyncCall* Node = NewObject<UTensorFlowAsyncCall>();
  if (IsValid(Component)) {
    Node->Send = MoveTemp(InSend);
    Node->RegisterWithGameInstance(Component);
  }
  return Node;
}

void UTensorFlowAsyncCall::Activate() {
  if (!Send) {
    UE_LOG(LogTensorFlow, Error, TEXT("An async node's component is None."));
    return Finish({false, TEXT("The component is None.")});
  }
  const FSender Once = MoveTemp(Send);
  Send = nullptr;
  Once([Node = TWeakObjectPtr<UTensorFlowAsyncCall>(this)](const FTensorFlowResult& Result) {
    if (Node.IsValid()) Node->Finish(Result);
  });
}

void UTensorFlowAsyncCall::Finish(const FTensorFlowResult& Result) {
  if (Result.bSuccess) {
    OnSuccess.Broadcast(Result.Text, Result.Tensor, FString());
  } else {
    OnFailure.Broadcast(FString(), Result.Tensor, Result.Text);
  }
  SetReadyToDestroy();
}

UTensorFlowAsyncCall* UTensorFlowAsyncCall::SendJsonInputAsync(UTensorFlowComponent* Component,
                                                               const FString& InputData) {
  return Prepare(Component, [=](FTensorFlowCallback Done) { Component->SendJsonInput(InputData, Done); });
}

UTensorFlowAsyncCall* UTensorFlowAsyncCall::SendJsonInputTextureAsync(UTensorFlowComponent* Component,
                                                                      UTexture2D* Texture, bool Invert) {
  return Prepare(Component,
                 [=](FTensorFlowCallback Done) { Component->SendJsonInputTexture(Texture, false, Invert, Done); });
}

UTensorFlowAsyncCall* UTensorFlowAsyncCall::SendTensorInputAsync(UTensorFlowComponent* Component,
                                                                 const FTensorFlowTensor& Tensor, bool bTensorResult) {
  return Prepare(Component, [=](FTensorFlowCallback Done) { Component->SendTensorInput(Tensor, bTensorResult, Done); });
}

UTensorFlowAsyncCall* UTensorFlowAsyncCall::SendTextureInputAsync(UTensorFlowComponent* Component, UTexture* Texture,
                                                                  FTensorFlowImageOptions Options, bool bTensorResult) {
  return Prepare(Component,
                 [=](FTensorFlowCallback Done) { Component->SendTextureInput(Texture, Options, bTensorResult, Done); });
}

UTensorFlowAsyncCall* UTensorFlowAsyncCall::SendFloatArrayInputAsync(UTensorFlowComponent* Component,
                                                                     const TArray<float>& Values, bool bTensorResult) {
  return Prepare(Component,
                 [=](FTensorFlowCallback Done) { Component->SendFloatArrayInput(Values, bTensorResult, Done); });
}

UTensorFlowAsyncCall* UTensorFlowAsyncCall::CallCustomFunctionAsync(UTensorFlowComponent* Component,
                                                                    const FString& FunctionName,
                                                                    const FString& JsonArgs) {
  return Prepare(Component,
                 [=](FTensorFlowCallback Done) { Component->CallCustomFunction(FunctionName, JsonArgs, Done); });
}

UTensorFlowAsyncCall* UTensorFlowAsyncCall::TrainAsync(UTensorFlowComponent* Component) {
  return Prepare(Component, [=](FTensorFlowCallback Done) { Component->BeginTraining(Done); });
}

UTensorFlowAsyncCall* UTensorFlowAsyncCall::SaveModelAsync(UTensorFlowComponent* Component, const FString& ModelName) {
  return Prepare(Component, [=](FTensorFlowCallback Done) { Component->SaveModel(ModelName, Done); });
}

UTensorFlowAsyncCall* UTensorFlowAsyncCall::LoadModelAsync(UTensorFlowComponent* Component, const FString& ModelName) {
  return Prepare(Component, [=](FTensorFlowCallback Done) { Component->LoadModel(ModelName, Done); });
}
