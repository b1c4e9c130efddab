#include "TensorFlowAsyncCall.h"

#include "TensorFlowModule.h"

UTensorFlowAsyncCall* UTensorFlowAsyncCall::Prepare(UTensorFlowComponent* Component, FSender InSend) {
  UTensorFlowAsyncCall* Node = NewObject<UTensorFlowAsyncCall>();
  if (IsValid(Component)) {
    Node->Send = MoveTemp(InSend);
    Node->Target = Component;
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
  const TWeakObjectPtr<UTensorFlowAsyncCall> Node(this);
  const auto Done = [Node](const FTensorFlowResult& Result) {
    if (Node.IsValid()) Node->Finish(Result);
  };
  Handle = Once(Done, [Node](const FTensorFlowResult& Result) {
    if (Node.IsValid()) Node->OnPartialResult.Broadcast(Result.Text, Result.Tensor, FString(), Result);
  });
}

bool UTensorFlowAsyncCall::Cancel() {
  return Target.IsValid() && Target->CancelCall(Handle);
}

void UTensorFlowAsyncCall::Finish(const FTensorFlowResult& Result) {
  if (Result.bSuccess) {
    OnSuccess.Broadcast(Result.Text, Result.Tensor, FString(), Result);
  } else if (Result.bWasCancelled) {
    OnCancelled.Broadcast(FString(), Result.Tensor, Result.Text, Result);
  } else {
    OnFailure.Broadcast(FString(), Result.Tensor, Result.Text, Result);
  }
  SetReadyToDestroy();
}

UTensorFlowAsyncCall* UTensorFlowAsyncCall::SendJsonInputAsync(UTensorFlowComponent* Component,
                                                               const FString& InputData) {
  return Prepare(Component,
                 [=](auto Done, auto Partial) { return Component->SendJsonInput(InputData, Done, Partial); });
}

UTensorFlowAsyncCall* UTensorFlowAsyncCall::SendJsonInputTextureAsync(UTensorFlowComponent* Component,
                                                                      UTexture2D* Texture, bool Invert) {
  return Prepare(Component, [=](auto Done, auto Partial) {
    return Component->SendJsonInputTexture(Texture, false, Invert, Done, Partial);
  });
}

UTensorFlowAsyncCall* UTensorFlowAsyncCall::SendTensorInputAsync(UTensorFlowComponent* Component,
                                                                 const FTensorFlowTensor& Tensor, bool bTensorResult) {
  return Prepare(Component, [=](auto Done, auto Partial) {
    return Component->SendTensorInput(Tensor, bTensorResult, Done, Partial);
  });
}

UTensorFlowAsyncCall* UTensorFlowAsyncCall::SendTextureInputAsync(UTensorFlowComponent* Component, UTexture* Texture,
                                                                  FTensorFlowImageOptions Options, bool bTensorResult) {
  return Prepare(Component, [=](auto Done, auto Partial) {
    return Component->SendTextureInput(Texture, Options, bTensorResult, Done, Partial);
  });
}

UTensorFlowAsyncCall* UTensorFlowAsyncCall::SendFloatArrayInputAsync(UTensorFlowComponent* Component,
                                                                     const TArray<float>& Values, bool bTensorResult) {
  return Prepare(Component, [=](auto Done, auto Partial) {
    return Component->SendFloatArrayInput(Values, bTensorResult, Done, Partial);
  });
}

UTensorFlowAsyncCall* UTensorFlowAsyncCall::CallCustomFunctionAsync(UTensorFlowComponent* Component,
                                                                    const FString& FunctionName,
                                                                    const FString& JsonArgs) {
  return Prepare(Component, [=](auto Done, auto Partial) {
    return Component->CallCustomFunction(FunctionName, JsonArgs, Done, Partial);
  });
}

UTensorFlowAsyncCall* UTensorFlowAsyncCall::SendFunctionCallAsync(UTensorFlowComponent* Component,
                                                                  const FString& FunctionName, const FString& JsonArgs,
                                                                  const TMap<FString, FTensorFlowTensor>& Tensors,
                                                                  bool bTensorResult) {
  return Prepare(Component, [=](auto Done, auto Partial) {
    return Component->SendFunctionCall(FunctionName, JsonArgs, Tensors, bTensorResult, Done, Partial);
  });
}

UTensorFlowAsyncCall* UTensorFlowAsyncCall::TrainAsync(UTensorFlowComponent* Component) {
  return Prepare(Component, [=](auto Done, auto Partial) { return Component->BeginTraining(Done, Partial); });
}

UTensorFlowAsyncCall* UTensorFlowAsyncCall::SaveModelAsync(UTensorFlowComponent* Component, const FString& ModelName) {
  return Prepare(Component, [=](auto Done, auto Partial) { return Component->SaveModel(ModelName, Done, Partial); });
}

UTensorFlowAsyncCall* UTensorFlowAsyncCall::LoadModelAsync(UTensorFlowComponent* Component, const FString& ModelName) {
  return Prepare(Component, [=](auto Done, auto Partial) { return Component->LoadModel(ModelName, Done, Partial); });
}
