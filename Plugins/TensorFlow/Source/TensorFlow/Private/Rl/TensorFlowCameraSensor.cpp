#include "Components/SceneCaptureComponent2D.h"
#include "Core/Rl/Senses.h"
#include "Engine/TextureRenderTarget2D.h"
#include "GameFramework/Actor.h"
#include "Misc/App.h"
#include "Rl/TensorFlowSensors.h"
#include "TensorFlowCoreTypes.h"
#include "TextureResource.h"
#include "Textures/TensorFlowTextureReader.h"

namespace {

tfue::Result<TensorFlow::FTexturePixels> PixelsOfCapture(const tfue::Result<UTextureRenderTarget2D*>& Target) {
  if (!Target) return Target.failure();
  return TensorFlow::ReadTexture(*Target);
}

}  // namespace

tfue::Status UTensorFlowCameraSensor::Declare(std::vector<tfue::Field>& Fields) {
  const std::string Name = TensorFlow::ToUtf8(GetName());
  const tfue::Shape Shape{Height, Width, Picture == ETensorFlowPicture::Colour ? 3 : 1};
  Fields.push_back(Picture == ETensorFlowPicture::Depth ? tfue::Field::box(Name, Shape, 0, 1)
                                                        : tfue::Field::bytes(Name, Shape));
  Fields.back().needsGraphics = true;
  return tfue::Done{};
}

tfue::Status UTensorFlowCameraSensor::Sense(tfue::ObservationWriter& Out) {
  if (Picture != ETensorFlowPicture::Depth) {
    const auto Channels = Picture == ETensorFlowPicture::Grey ? tfue::ImageChannels::Grey : tfue::ImageChannels::Rgb;
    const auto Pixels = PixelsOfCapture(CaptureInto(ColourTarget, false));
    const auto Image = TensorFlow::AsTensor(Pixels, {.channels = Channels, .range = tfue::ImageRange::Bytes});
    if (!Image) return Image.failure();
    Out.writePicture(*Image);
    return tfue::Done{};
  }
  const tfue::Result<UTextureRenderTarget2D*> Target = CaptureInto(DepthTarget, true);
  if (!Target) return Target.failure();
  FTextureRenderTargetResource* Resource = (*Target)->GameThread_GetRenderTargetResource();
  TArray<FLinearColor> Pixels;
  // The default mode would stretch each picture to fit 0 to 1.
  if (!Resource || !Resource->ReadLinearColorPixels(Pixels, FReadSurfaceDataFlags(RCM_MinMax))) {
    return tfue::Failure{"its camera " + TensorFlow::ToUtf8(GetName()) + " gave no depth."};
  }
  std::vector<float> Shares;
  Shares.reserve(static_cast<std::size_t>(Pixels.Num()));
  for (const FLinearColor& Pixel : Pixels) Shares.push_back(tfue::shareOfRange(Pixel.R, DepthRange));
  Out.write(Shares);
  return tfue::Done{};
}

tfue::Result<tfue::Tensor> UTensorFlowCameraSensor::TakePicture() {
  const auto Pixels = PixelsOfCapture(CaptureInto(ColourTarget, false));
  return tfue::make(TensorFlow::AsTensor(Pixels, {.range = tfue::ImageRange::Bytes}));
}

tfue::Result<UTextureRenderTarget2D*> UTensorFlowCameraSensor::CaptureInto(TObjectPtr<UTextureRenderTarget2D>& Target,
                                                                           bool bDepth) {
  constexpr int32 MaxSide = 8192;
  if (!FApp::CanEverRender()) return tfue::Failure{tfue::kCannotRender};
  if (FMath::Min(Width, Height) < 1 || FMath::Max(Width, Height) > MaxSide) {
    return tfue::Failure{"its camera's width and height must be from 1 to " + std::to_string(MaxSide) + "."};
  }
  if (!Capture) {
    Capture = NewObject<USceneCaptureComponent2D>(GetOwner());
    Capture->bCaptureEveryFrame = false;
    Capture->bCaptureOnMovement = false;
    Capture->bAlwaysPersistRenderingState = true;
    Capture->SetupAttachment(this);
    Capture->RegisterComponent();
  }
  if (!Target || Target->SizeX != Width || Target->SizeY != Height) {
    Target = NewObject<UTextureRenderTarget2D>(this);
    Target->InitCustomFormat(Width, Height, bDepth ? PF_R32_FLOAT : PF_B8G8R8A8, bDepth);
    Target->UpdateResourceImmediate(true);
  }
  Capture->TextureTarget = Target;
  Capture->CaptureSource = bDepth ? ESceneCaptureSource::SCS_SceneDepth : ESceneCaptureSource::SCS_FinalColorLDR;
  Capture->FOVAngle = FieldOfView;
  Capture->CaptureScene();
  return Target.Get();
}
