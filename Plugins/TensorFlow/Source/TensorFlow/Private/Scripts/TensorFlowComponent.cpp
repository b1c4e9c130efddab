#include "TensorFlowComponent.h"

#include "Core/Audio/AudioChunker.h"
#include "Engine/Texture2D.h"
#include "Engine/TextureRenderTarget2D.h"
#include "Scripts/TensorFlowSession.h"
#include "TensorFlowCoreTensors.h"
#include "TensorFlowCoreTypes.h"
#include "Textures/TensorFlowCameraStream.h"
#include "Textures/TensorFlowTextureReader.h"

namespace {

tfue::ResultForm ResultFormOf(bool bTensorResult) {
  return bTensorResult ? tfue::ResultForm::Tensor : tfue::ResultForm::Json;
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
  if (!Session.IsValid()) Session = MakeShared<FTensorFlowSession>(*this);
  return Session;
}

void UTensorFlowComponent::RestartScript() {
  if (!Session.IsValid() || Session->HasEnded()) return;
  GetSession()->End();
  if (HasBegunPlay()) Session = MakeShared<FTensorFlowSession>(*this);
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

void UTensorFlowComponent::SendJsonInput(const FString& InputData) {
  SendJsonInput(InputData, nullptr);
}

void UTensorFlowComponent::SendJsonInput(const FString& InputData, FTensorFlowCallback Done) {
  GetSession()->Call(MoveTemp(Done),
                     [&](tfue::Script& Script) { return Script.sendJson(TensorFlow::ToUtf8(InputData)); });
}

void UTensorFlowComponent::SendJsonInputTexture(UTexture2D* Texture, bool bPrintPixels, bool Invert) {
  SendJsonInputTexture(Texture, bPrintPixels, Invert, nullptr);
}

void UTensorFlowComponent::SendJsonInputTexture(UTexture2D* Texture, bool bPrintPixels, bool Invert,
                                                FTensorFlowCallback Done) {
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
  GetSession()->Call(MoveTemp(Done), Send, Pixels ? std::move(Pixels->Owner) : nullptr);
}

void UTensorFlowComponent::SendTensorInput(const FTensorFlowTensor& Tensor, bool bTensorResult) {
  SendTensorInput(Tensor, bTensorResult, nullptr);
}

void UTensorFlowComponent::SendTensorInput(const FTensorFlowTensor& Tensor, bool bTensorResult,
                                           FTensorFlowCallback Done) {
  GetSession()->Call(MoveTemp(Done), [&](tfue::Script& Script) {
    return Script.sendTensor(TensorFlow::ToView(Tensor), ResultFormOf(bTensorResult));
  });
}

void UTensorFlowComponent::SendTextureInput(UTexture* Texture, FTensorFlowImageOptions Options, bool bTensorResult) {
  SendTextureInput(Texture, Options, bTensorResult, nullptr);
}

void UTensorFlowComponent::SendTextureInput(UTexture* Texture, FTensorFlowImageOptions Options, bool bTensorResult,
                                            FTensorFlowCallback Done) {
  tfue::Result<TensorFlow::FTexturePixels> Pixels = TensorFlow::ReadTexture(Texture);
  const tfue::Result<tfue::TensorRecipe> Tensor = TensorFlow::AsTensor(Pixels, TensorFlow::ToCoreOptions(Options));
  const auto Send = [&](tfue::Script& Script) {
    return Tensor ? Script.sendTensor(*Tensor, ResultFormOf(bTensorResult)) : Script.failCall(Tensor.failure().message);
  };
  GetSession()->Call(MoveTemp(Done), Send, Pixels ? std::move(Pixels->Owner) : nullptr);
}

void UTensorFlowComponent::SendFloatArrayInput(const TArray<float>& Values, bool bTensorResult) {
  SendFloatArrayInput(Values, bTensorResult, nullptr);
}

void UTensorFlowComponent::SendFloatArrayInput(const TArray<float>& Values, bool bTensorResult,
                                               FTensorFlowCallback Done) {
  GetSession()->Call(MoveTemp(Done), [&](tfue::Script& Script) {
    return Script.sendFloatArray(TensorFlow::ToSpan(Values), ResultFormOf(bTensorResult));
  });
}

void UTensorFlowComponent::SendAudioInput(const TArray<float>& Samples, int32 SampleRate, int32 Channels) {
  const tfue::AudioChunk Chunk{{SampleRate, 32, Channels}, {Samples.GetData(), Samples.GetData() + Samples.Num()}};
  GetSession()->Call(nullptr, [&](tfue::Script& Script) {
    const tfue::Status Valid = tfue::validate(Chunk.format);
    return Valid ? Script.sendAudio(Chunk.view(), static_cast<uint32>(SampleRate))
                 : Script.failCall(Valid.failure().message);
  });
}

void UTensorFlowComponent::StartCameraStream(UTextureRenderTarget2D* RenderTarget, FTensorFlowImageOptions Options) {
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

void UTensorFlowComponent::CallCustomFunction(const FString& FunctionName, const FString& JsonArgs,
                                              FTensorFlowCallback Done) {
  GetSession()->Call(MoveTemp(Done), [&](tfue::Script& Script) {
    return Script.callFunction(TensorFlow::ToUtf8(FunctionName), TensorFlow::ToUtf8(JsonArgs));
  });
}

void UTensorFlowComponent::BeginTraining() {
  BeginTraining(nullptr);
}

void UTensorFlowComponent::BeginTraining(FTensorFlowCallback Done) {
  GetSession()->Call(MoveTemp(Done), [](tfue::Script& Script) { return Script.beginTraining(); });
}

void UTensorFlowComponent::StopTraining() {
  GetSession()->GetScript().stopTraining();
}

void UTensorFlowComponent::SaveModel(const FString& ModelName) {
  SaveModel(ModelName, nullptr);
}

void UTensorFlowComponent::SaveModel(const FString& ModelName, FTensorFlowCallback Done) {
  GetSession()->Call(MoveTemp(Done),
                     [&](tfue::Script& Script) { return Script.saveModel(TensorFlow::ToUtf8(ModelName)); });
}

void UTensorFlowComponent::LoadModel(const FString& ModelName) {
  LoadModel(ModelName, nullptr);
}

void UTensorFlowComponent::LoadModel(const FString& ModelName, FTensorFlowCallback Done) {
  GetSession()->Call(MoveTemp(Done),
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
