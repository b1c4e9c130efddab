#include "TensorFlowComponent.h"

#include "Core/Audio/AudioChunker.h"
#include "Engine/Texture2D.h"
#include "Engine/TextureRenderTarget2D.h"
#include "Json/TensorFlowPropertyJson.h"
#include "Json/TensorFlowWildcardStruct.h"
#include "Scripts/TensorFlowSession.h"
#include "TensorFlowCoreTensors.h"
#include "TensorFlowCoreTypes.h"
#include "Textures/TensorFlowCameraStream.h"
#include "Textures/TensorFlowTextureReader.h"

namespace {

tfue::ResultForm ResultFormOf(bool bTensorResult) {
  return bTensorResult ? tfue::ResultForm::Tensor : tfue::ResultForm::Json;
}

tfue::CallId CallWithTensors(tfue::Script& Script, const FString& FunctionName, const std::string& Json,
                             const TMap<FString, FTensorFlowTensor>& Tensors, bool bTensorResult) {
  std::vector<tfue::NamedTensor> Named;
  for (const TPair<FString, FTensorFlowTensor>& Each : Tensors) {
    const std::string Name = TensorFlow::ToUtf8(Each.Key);
    const tfue::Result<tfue::TensorView> View = TensorFlow::ToExactView(Each.Value);
    const tfue::Status Valid = View ? tfue::validate(*View) : View.failure();
    if (!Valid) return Script.failCall("The argument " + Name + ": " + Valid.failure().message);
    Named.push_back({Name, *View});
  }
  return Script.callFunction(TensorFlow::ToUtf8(FunctionName), Json, Named, ResultFormOf(bTensorResult));
}

}  // namespace

UTensorFlowComponent::UTensorFlowComponent() {
  PrimaryComponentTick.bCanEverTick = true;
}

void UTensorFlowComponent::BeginPlay() {
  // Before Super, which runs a Blueprint subclass's Begin Play. That one may still choose the script.
  if (Session.IsValid() && Session->HasEnded()) Session.Reset();
  Super::BeginPlay();
  GetSession();
  // Only a camera stream needs the tick, which a crowd would pay for. A subclass may have a Tick of its own.
  if (GetClass() == StaticClass()) SetComponentTickEnabled(CameraStream.IsValid());
}

void UTensorFlowComponent::EndPlay(const EEndPlayReason::Type EndPlayReason) {
  Super::EndPlay(EndPlayReason);  // First, so that a Blueprint subclass's End Play can still save.
  StopCameraStream();
  GetSession()->End();
}

void UTensorFlowComponent::BeginDestroy() {
  Session.Reset();
  Super::BeginDestroy();
}

TSharedPtr<FTensorFlowSession> UTensorFlowComponent::GetSession() {
  if (!Session.IsValid()) Session = MakeShared<FTensorFlowSession>(*this, false);
  return Session;
}

void UTensorFlowComponent::RestartScript() {
  if (!Session.IsValid() || Session->HasEnded()) return;
  GetSession()->End();
  if (HasBegunPlay()) Session = MakeShared<FTensorFlowSession>(*this, true);
}

bool UTensorFlowComponent::IsSetUp() const {
  return Session.IsValid() && !Session->HasEnded() && Session->GetScript().isSetUp();
}

bool UTensorFlowComponent::IsTraining() const {
  return IsSetUp() && Session->GetScript().isTraining();
}

int32 UTensorFlowComponent::GetPendingCalls() const {
  return Session.IsValid() && !Session->HasEnded() ? static_cast<int32>(Session->GetScript().pendingCalls()) : 0;
}

int64 UTensorFlowComponent::SendJsonInput(const FString& InputData) {
  return SendJsonInput(InputData, nullptr);
}

int64 UTensorFlowComponent::SendJsonInput(const FString& InputData, FTensorFlowCallback Done,
                                          FTensorFlowCallback Partial) {
  return GetSession()->Call(MoveTemp(Done), MoveTemp(Partial),
                            [&](tfue::Script& Script) { return Script.sendJson(TensorFlow::ToUtf8(InputData)); });
}

int64 UTensorFlowComponent::SendJsonInputTexture(UTexture2D* Texture, bool bPrintPixels, bool Invert) {
  return SendJsonInputTexture(Texture, bPrintPixels, Invert, nullptr);
}

int64 UTensorFlowComponent::SendJsonInputTexture(UTexture2D* Texture, bool bPrintPixels, bool Invert,
                                                 FTensorFlowCallback Done, FTensorFlowCallback Partial) {
  tfue::Result<TensorFlow::FTexturePixels> Pixels = TensorFlow::ReadTexture(Texture);
  if (Pixels && bPrintPixels) {
    TArray<float> Greys;
    Greys.SetNumUninitialized(static_cast<int32>(Pixels->View.width * Pixels->View.height));
    tfue::toGreyFloats(Pixels->View, Invert, TensorFlow::ToWritableSpan(Greys));
    PrintPixels(Greys, static_cast<int32>(Pixels->View.width));
  }
  const auto Send = [&](tfue::Script& Script) {
    return Pixels ? Script.sendTexture(Pixels->View, Invert) : Script.failCall(Pixels.failure().message);
  };
  return GetSession()->Call(MoveTemp(Done), MoveTemp(Partial), Send, Pixels ? std::move(Pixels->Owner) : nullptr);
}

int64 UTensorFlowComponent::SendTensorInput(const FTensorFlowTensor& Tensor, bool bTensorResult) {
  return SendTensorInput(Tensor, bTensorResult, nullptr);
}

int64 UTensorFlowComponent::SendTensorInput(const FTensorFlowTensor& Tensor, bool bTensorResult,
                                            FTensorFlowCallback Done, FTensorFlowCallback Partial) {
  return GetSession()->Call(MoveTemp(Done), MoveTemp(Partial), [&](tfue::Script& Script) {
    const tfue::Result<tfue::TensorView> View = TensorFlow::ToExactView(Tensor);
    return View ? Script.sendTensor(*View, ResultFormOf(bTensorResult)) : Script.failCall(View.failure().message);
  });
}

int64 UTensorFlowComponent::SendTextureInput(UTexture* Texture, FTensorFlowImageOptions Options, bool bTensorResult) {
  return SendTextureInput(Texture, Options, bTensorResult, nullptr);
}

int64 UTensorFlowComponent::SendTextureInput(UTexture* Texture, FTensorFlowImageOptions Options, bool bTensorResult,
                                             FTensorFlowCallback Done, FTensorFlowCallback Partial) {
  tfue::Result<TensorFlow::FTexturePixels> Pixels = TensorFlow::ReadTexture(Texture);
  const tfue::Result<tfue::TensorRecipe> Tensor = TensorFlow::AsTensor(Pixels, TensorFlow::ToCoreOptions(Options));
  const auto Send = [&](tfue::Script& Script) {
    return Tensor ? Script.sendTensor(*Tensor, ResultFormOf(bTensorResult)) : Script.failCall(Tensor.failure().message);
  };
  return GetSession()->Call(MoveTemp(Done), MoveTemp(Partial), Send, Pixels ? std::move(Pixels->Owner) : nullptr);
}

int64 UTensorFlowComponent::SendFloatArrayInput(const TArray<float>& Values, bool bTensorResult) {
  return SendFloatArrayInput(Values, bTensorResult, nullptr);
}

int64 UTensorFlowComponent::SendFloatArrayInput(const TArray<float>& Values, bool bTensorResult,
                                                FTensorFlowCallback Done, FTensorFlowCallback Partial) {
  return GetSession()->Call(MoveTemp(Done), MoveTemp(Partial), [&](tfue::Script& Script) {
    return Script.sendFloatArray(TensorFlow::ToSpan(Values), ResultFormOf(bTensorResult));
  });
}

void UTensorFlowComponent::SendAudioInput(const TArray<float>& Samples, int32 SampleRate, int32 Channels) {
  const tfue::AudioChunk Chunk{{SampleRate, 32, Channels}, {Samples.GetData(), Samples.GetData() + Samples.Num()}};
  tfue::Script& Script = GetSession()->GetScript();
  if (const tfue::Status Valid = tfue::validate(Chunk.format); !Valid) {
    Script.failCall(Valid.failure().message);
  } else {
    Script.sendAudio(Chunk.view(), static_cast<uint32>(SampleRate));
  }
}

int64 UTensorFlowComponent::SendUtterance(const TArray<float>& Samples, int32 SampleRate) {
  return GetSession()->Call(nullptr, nullptr, [&](tfue::Script& Script) {
    return Script.sendUtterance(TensorFlow::ToSpan(Samples), SampleRate);
  });
}

void UTensorFlowComponent::StartCameraStream(UTextureRenderTarget2D* RenderTarget, FTensorFlowImageOptions Options) {
  SetComponentTickEnabled(true);
  CameraTarget = RenderTarget;
  CameraStream = MakeShared<FTensorFlowCameraStream>(TensorFlow::ToCoreOptions(Options));
}

void UTensorFlowComponent::StopCameraStream() {
  CameraTarget = nullptr;
  CameraStream.Reset();
}

void UTensorFlowComponent::TickComponent(float DeltaTime, ELevelTick TickType,
                                         FActorComponentTickFunction* ThisTickFunction) {
  Super::TickComponent(DeltaTime, TickType, ThisTickFunction);
  if (!CameraStream.IsValid()) return;
  const std::optional<tfue::Result<tfue::Tensor>> Picture =
      FTensorFlowCameraStream::Advance(CameraStream, CameraTarget);
  if (!Picture) return;
  if (*Picture) return GetSession()->GetScript().streamTensor((*Picture)->view());
  StopCameraStream();
  GetSession()->GetScript().failCall(Picture->failure().message);
}

void UTensorFlowComponent::CallCustomFunction(const FString& FunctionName, const FString& JsonArgs,
                                              FString& JsonResults, bool& bSuccess) {
  using namespace TensorFlow;
  const tfue::Result<std::string> Answer =
      GetSession()->GetScript().callFunctionAndWait(ToUtf8(FunctionName), ToUtf8(JsonArgs));
  bSuccess = static_cast<bool>(Answer);
  JsonResults = Answer ? FromUtf8(*Answer) : FString();
}

int64 UTensorFlowComponent::CallCustomFunction(const FString& FunctionName, const FString& JsonArgs,
                                               FTensorFlowCallback Done, FTensorFlowCallback Partial) {
  return GetSession()->Call(MoveTemp(Done), MoveTemp(Partial), [&](tfue::Script& Script) {
    return Script.callFunction(TensorFlow::ToUtf8(FunctionName), TensorFlow::ToUtf8(JsonArgs));
  });
}

int64 UTensorFlowComponent::SendFunctionCall(const FString& FunctionName, const FString& JsonArgs,
                                             const TMap<FString, FTensorFlowTensor>& Tensors, bool bTensorResult) {
  return SendFunctionCall(FunctionName, JsonArgs, Tensors, bTensorResult, nullptr);
}

int64 UTensorFlowComponent::SendFunctionCall(const FString& FunctionName, const FString& JsonArgs,
                                             const TMap<FString, FTensorFlowTensor>& Tensors, bool bTensorResult,
                                             FTensorFlowCallback Done, FTensorFlowCallback Partial) {
  return GetSession()->Call(MoveTemp(Done), MoveTemp(Partial), [&](tfue::Script& Script) {
    return CallWithTensors(Script, FunctionName, TensorFlow::ToUtf8(JsonArgs), Tensors, bTensorResult);
  });
}

DEFINE_FUNCTION(UTensorFlowComponent::execSendFunctionCallWithStruct) {
  FString FunctionName;
  Stack.StepCompiledIn<FStrProperty>(&FunctionName);
  const TensorFlow::FWildcardStruct Pin = TensorFlow::StepOverStruct(Stack);
  P_GET_TMAP_REF(FString, FTensorFlowTensor, Tensors);
  P_GET_UBOOL(bTensorResult);
  P_FINISH;
  P_NATIVE_BEGIN;
  *static_cast<int64*>(RESULT_PARAM) = P_THIS->GetSession()->Call(nullptr, nullptr, [&](tfue::Script& Script) {
    const tfue::Status Connected = TensorFlow::RequireStruct(Pin.Struct, Pin.Value);
    if (!Connected) return Script.failCall(Connected.failure().message);
    const std::string Json = tfue::writeJson(TensorFlow::StructToJson(Pin.Struct, Pin.Value));
    return CallWithTensors(Script, FunctionName, Json, Tensors, bTensorResult);
  });
  P_NATIVE_END;
}

bool UTensorFlowComponent::CancelCall(int64 Call) {
  return Session.IsValid() && Session->Cancel(Call);
}

void UTensorFlowComponent::CancelAllCalls() {
  if (Session.IsValid()) Session->GetScript().cancelAll();
}

bool UTensorFlowComponent::IsCallPending(int64 Call) const {
  return Session.IsValid() && Session->IsPending(Call);
}

void UTensorFlowComponent::BeginTraining() {
  GetSession()->GetScript().beginTraining();
}

int64 UTensorFlowComponent::BeginTraining(FTensorFlowCallback Done, FTensorFlowCallback Partial) {
  return GetSession()->Call(MoveTemp(Done), MoveTemp(Partial),
                            [](tfue::Script& Script) { return Script.beginTraining(); });
}

void UTensorFlowComponent::StopTraining() {
  GetSession()->GetScript().stopTraining();
}

void UTensorFlowComponent::SaveModel(const FString& ModelName) {
  GetSession()->GetScript().saveModel(TensorFlow::ToUtf8(ModelName));
}

int64 UTensorFlowComponent::SaveModel(const FString& ModelName, FTensorFlowCallback Done, FTensorFlowCallback Partial) {
  return GetSession()->Call(MoveTemp(Done), MoveTemp(Partial),
                            [&](tfue::Script& Script) { return Script.saveModel(TensorFlow::ToUtf8(ModelName)); });
}

void UTensorFlowComponent::LoadModel(const FString& ModelName) {
  GetSession()->GetScript().loadModel(TensorFlow::ToUtf8(ModelName));
}

int64 UTensorFlowComponent::LoadModel(const FString& ModelName, FTensorFlowCallback Done, FTensorFlowCallback Partial) {
  return GetSession()->Call(MoveTemp(Done), MoveTemp(Partial),
                            [&](tfue::Script& Script) { return Script.loadModel(TensorFlow::ToUtf8(ModelName)); });
}

void UTensorFlowComponent::PrintPixels(const TArray<float>& Pixels, int32 Rows) {
  FString Line;
  for (int32 Count = 1; Count <= Pixels.Num(); ++Count) {
    Line += FString::Printf(TEXT("%.2f "), Pixels[Count - 1]);
    if (Count % FMath::Max(Rows, 1) != 0 && Count < Pixels.Num()) continue;
    UE_LOG(LogTensorFlow, Display, TEXT("%s"), *Line);
    Line.Empty();
  }
}
