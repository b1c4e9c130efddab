#include "Policy/TensorFlowModelRun.h"

#include "Engine/World.h"
#include "Policy/TensorFlowModelSubsystem.h"
#include "TensorFlowCoreTensors.h"
#include "TensorFlowCoreTypes.h"

namespace {

tfue::Result<UTensorFlowModelSubsystem*> FindModelSubsystem(const UObject* Context) {
  UWorld* World = Context ? Context->GetWorld() : nullptr;
  if (auto* Subsystem = World ? World->GetSubsystem<UTensorFlowModelSubsystem>() : nullptr) return Subsystem;
  return tfue::Failure{"A model runs only in a world that is playing."};
}

std::vector<tfue::FloatTensor> ToModelInputs(const TArray<FTensorFlowTensor>& Tensors) {
  std::vector<tfue::FloatTensor> Inputs;
  for (const FTensorFlowTensor& Tensor : Tensors) {
    const std::span<const float> Values = TensorFlow::ToSpan(Tensor.Values);
    Inputs.push_back({"", TensorFlow::ToView(Tensor).shape, {Values.begin(), Values.end()}});
  }
  return Inputs;
}

struct FModelPins {
  explicit FModelPins(const tfue::FloatResults& Results) : Error(TensorFlow::FromUtf8(Results.failure().message)) {
    if (!TensorFlow::Succeeded(Results, TEXT("Run ONNX Model"))) return;
    for (const tfue::FloatTensor& Output : *Results) {
      Outputs.Add(TensorFlow::FromCore(
          tfue::TensorView{tfue::ElementType::Float32, Output.shape, std::as_bytes(std::span(Output.values))}));
      Names.Add(TensorFlow::FromUtf8(Output.name));
    }
  }

  TArray<FTensorFlowTensor> Outputs;
  TArray<FString> Names;
  FString Error;
};

}  // namespace

UTensorFlowModelRun* UTensorFlowModelRun::RunOnnxModel(UObject* WorldContextObject, const FString& File,
                                                       const TArray<FTensorFlowTensor>& Inputs) {
  UTensorFlowModelRun* Node = NewObject<UTensorFlowModelRun>();
  Node->Context = WorldContextObject;
  Node->ModelFile = File;
  Node->ModelInputs = Inputs;
  return Node;
}

void UTensorFlowModelRun::Activate() {
  const auto Finish = [this](const tfue::FloatResults& Results) {
    const FModelPins Pins(Results);
    (Results ? OnSuccess : OnFailure).Broadcast(Pins.Outputs, Pins.Names, Pins.Error);
    SetReadyToDestroy();
  };
  const auto Subsystem = FindModelSubsystem(Context.Get());
  if (!Subsystem) return Finish(Subsystem.failure());
  (*Subsystem)->RunLater(ModelFile, ToModelInputs(ModelInputs), *this, Finish);
}

bool UTensorFlowModelLibrary::RunOnnxModelBlocking(UObject* WorldContextObject, const FString& File,
                                                   const TArray<FTensorFlowTensor>& Inputs,
                                                   TArray<FTensorFlowTensor>& Outputs, TArray<FString>& OutputNames,
                                                   FString& Error) {
  const auto Subsystem = FindModelSubsystem(WorldContextObject);
  FModelPins Pins(Subsystem ? (*Subsystem)->RunNow(File, ToModelInputs(Inputs)) : Subsystem.failure());
  Outputs = MoveTemp(Pins.Outputs);
  OutputNames = MoveTemp(Pins.Names);
  Error = MoveTemp(Pins.Error);
  return Error.IsEmpty();
}
