#include "Policy/TensorFlowModelRun.h"

#include "Core/Values/Ranges.h"
#include "Policy/TensorFlowModelSubsystem.h"
#include "Policy/TensorFlowModelValues.h"
#include "TensorFlowCoreTypes.h"

UTensorFlowModelRun* UTensorFlowModelRun::RunOnnxModel(UObject* WorldContextObject, const FString& File,
                                                       const TArray<FTensorFlowTensor>& Inputs,
                                                       ETensorFlowDevice Device, int32 Threads) {
  UTensorFlowModelRun* Node = NewObject<UTensorFlowModelRun>();
  Node->Context = WorldContextObject;
  Node->ModelFile = File;
  Node->ModelInputs = Inputs;
  Node->ModelDevice = Device;
  Node->ModelThreads = Threads;
  return Node;
}

void UTensorFlowModelRun::Activate() {
  using namespace TensorFlow;
  const auto Finish = [this](const tfue::ModelResults& Results) {
    const FModelPins Pins(Results);
    auto& Outcome = Succeeded(Results, TEXT("Run ONNX Model")) ? OnSuccess : OnFailure;
    Outcome.Broadcast(Pins.Outputs, Pins.Names, Pins.Error);
    SetReadyToDestroy();
  };
  const auto Subsystem = UTensorFlowModelSubsystem::Find(Context.Get());
  if (!Subsystem) return Finish(Subsystem.failure());
  tfue::Result<std::vector<tfue::ModelValue>> Values = ToModelValues(ModelInputs);
  if (!Values) return Finish(Values.failure());
  (*Subsystem)->RunLater(ModelFile, ToModelOptions(ModelDevice, ModelThreads), {std::move(*Values)}, *this, Finish);
}

bool UTensorFlowModelLibrary::RunOnnxModelBlocking(UObject* WorldContextObject, const FString& File,
                                                   const TArray<FTensorFlowTensor>& Inputs,
                                                   TArray<FTensorFlowTensor>& Outputs, TArray<FString>& OutputNames,
                                                   FString& Error, ETensorFlowDevice Device, int32 Threads) {
  using namespace TensorFlow;
  const auto Subsystem = UTensorFlowModelSubsystem::Find(WorldContextObject);
  auto Values = Subsystem ? ToModelValues(Inputs) : Subsystem.failure();
  const tfue::ModelResults Results =
      Values ? (*Subsystem)->RunNow(File, ToModelOptions(Device, Threads), {std::move(*Values)}) : Values.failure();
  FModelPins Pins(Results);
  Outputs = MoveTemp(Pins.Outputs);
  OutputNames = MoveTemp(Pins.Names);
  Error = MoveTemp(Pins.Error);
  return Succeeded(Results, TEXT("Run ONNX Model"));
}

FString UTensorFlowModelLibrary::GetOnnxModelDevice(UObject* WorldContextObject, const FString& File) {
  const auto Subsystem = UTensorFlowModelSubsystem::Find(WorldContextObject);
  return Subsystem ? (*Subsystem)->GetDevice(File) : FString();
}

bool UTensorFlowModelLibrary::FindOutput(const TArray<FTensorFlowTensor>& Outputs, const TArray<FString>& OutputNames,
                                         const FString& Name, FTensorFlowTensor& Output) {
  using namespace TensorFlow;
  // As UTF-8, because the engine's strings compare without case, and ONNX's names do not.
  const std::vector<std::string> Names = ToUtf8(OutputNames);
  const auto Index = static_cast<int32>(tfue::ranges::find(Names, ToUtf8(Name)) - Names.begin());
  const bool bIsFound = Index < OutputNames.Num() && Index < Outputs.Num();
  Output = bIsFound ? Outputs[Index] : FTensorFlowTensor();
  if (!bIsFound) {
    UE_LOG(LogTensorFlow, Error, TEXT("Find Output: No output is named '%s'."), *Name);
  }
  return bIsFound;
}

bool UTensorFlowModelLibrary::MakeSequence(const TArray<FTensorFlowTensor>& Tensors, FTensorFlowTensor& Sequence) {
  using namespace TensorFlow;
  const tfue::Result<std::vector<tfue::ModelValue>> Items = ToModelValues(Tensors);
  const tfue::Result<tfue::ModelValue> Joined = Items ? tfue::joinSequence(*Items) : Items.failure();
  Sequence = Joined ? FromModelValue(*Joined) : FTensorFlowTensor();
  return Succeeded(Joined, TEXT("Make Sequence"));
}

bool UTensorFlowModelLibrary::SplitSequence(const FTensorFlowTensor& Sequence, TArray<FTensorFlowTensor>& Tensors) {
  using namespace TensorFlow;
  const tfue::Result<tfue::ModelValue> Joined = ToModelValue(Sequence);
  const auto Items = Joined ? tfue::splitSequence(*Joined) : Joined.failure();
  Tensors = TArray<FTensorFlowTensor>();
  if (!Succeeded(Items, TEXT("Split Sequence"))) return false;
  for (const tfue::ModelValue& Item : *Items) Tensors.Add(FromModelValue(Item));
  return true;
}
