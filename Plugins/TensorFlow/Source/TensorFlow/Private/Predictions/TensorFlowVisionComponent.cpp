#include "Predictions/TensorFlowVisionComponent.h"

#include "Engine/TextureRenderTarget2D.h"
#include "Policy/TensorFlowModelSubsystem.h"
#include "Policy/TensorFlowModelValues.h"
#include "TensorFlowCoreTensors.h"
#include "TensorFlowCoreTypes.h"
#include "Textures/TensorFlowCameraStream.h"
#include "Textures/TensorFlowTextureReader.h"

UTensorFlowVisionComponent::UTensorFlowVisionComponent() {
  PrimaryComponentTick.bCanEverTick = true;
}

void UTensorFlowVisionComponent::RunOnTexture(UTexture* Texture) {
  const tfue::Result<TensorFlow::FTexturePixels> Picture = TensorFlow::ReadTextureToKeep(Texture);
  if (!Picture) return Fail(TensorFlow::FromUtf8(Picture.failure().message));
  Run(*Picture, nullptr);
}

void UTensorFlowVisionComponent::StartCameraStream(UTextureRenderTarget2D* RenderTarget) {
  CameraTarget = RenderTarget;
  // The render thread only copies the bytes. All else is left to the model's thread.
  CameraStream = MakeShared<FTensorFlowCameraStream>(
      tfue::ImageTensorOptions{.channels = tfue::ImageChannels::Bgra, .range = tfue::ImageRange::Bytes});
}

void UTensorFlowVisionComponent::StopCameraStream() {
  CameraTarget = nullptr;
  CameraStream.Reset();
}

void UTensorFlowVisionComponent::EndPlay(const EEndPlayReason::Type EndPlayReason) {
  Super::EndPlay(EndPlayReason);
  StopCameraStream();
  ++PlaysEnded;
}

void UTensorFlowVisionComponent::TickComponent(float DeltaTime, ELevelTick TickType,
                                               FActorComponentTickFunction* ThisTickFunction) {
  Super::TickComponent(DeltaTime, TickType, ThisTickFunction);
  if (!CameraStream.IsValid()) return;
  std::optional<tfue::Result<tfue::Tensor>> Frame = FTensorFlowCameraStream::Advance(CameraStream, CameraTarget);
  if (Frame && !*Frame) {
    StopCameraStream();
    return Fail(TensorFlow::FromUtf8(Frame->failure().message));
  }
  if (!Frame || std::exchange(bIsRunningCamera, true)) return;
  const auto Pixels = std::make_shared<const tfue::Tensor>(std::move(**Frame));
  const tfue::ImageView View{tfue::PixelFormat::Bgra8,
                             static_cast<std::size_t>(Pixels->shape[1]),
                             static_cast<std::size_t>(Pixels->shape[0]),
                             {reinterpret_cast<const uint8*>(Pixels->bytes.data()), Pixels->bytes.size()}};
  Run({View, Pixels}, CameraStream);
}

void UTensorFlowVisionComponent::Run(const TensorFlow::FTexturePixels& Picture,
                                     TSharedPtr<FTensorFlowCameraStream> Stream) {
  const TWeakObjectPtr<UTensorFlowVisionComponent> Self(this);
  const auto Finish = [this, Self, Stream, Play = PlaysEnded](const tfue::ModelResults& Results) {
    if (!Self.IsValid()) return;
    if (Stream.IsValid()) bIsRunningCamera = false;
    if (Play != PlaysEnded || (Stream.IsValid() && Stream.Get() != CameraStream.Get())) return;
    if (!Results && Stream.IsValid()) StopCameraStream();
    const TensorFlow::FModelPins Pins(Results);
    if (!Results) return Fail(Pins.Error);
    OnOutputs.Broadcast(Pins.Outputs, Pins.Names, TensorFlow::FromCorePlacement(Results->placement));
  };
  if (Model.FilePath.IsEmpty()) return Finish(tfue::Failure{"The vision component has no Model."});
  const auto Subsystem = UTensorFlowModelSubsystem::Find(this);
  if (!Subsystem) return Finish(Subsystem.failure());
  tfue::ModelInputs Inputs{.values = {tfue::ModelValue()}};
  Inputs.pictures.push_back({0, Picture.View, Picture.Owner, TensorFlow::ToCoreOptions(ImageOptions)});
  (*Subsystem)->RunLater(Model.FilePath, TensorFlow::ToModelOptions(Device, Threads), std::move(Inputs), *this, Finish);
}

void UTensorFlowVisionComponent::Fail(const FString& Message) {
  UE_LOG(LogTensorFlow, Error, TEXT("%s: %s"), *GetPathName(), *Message);
  OnError.Broadcast(Message);
}
