#include "Textures/TensorFlowCameraStream.h"

#include <utility>

#include "Engine/TextureRenderTarget2D.h"
#include "RHICommandList.h"
#include "RHIGPUReadback.h"
#include "RHIResources.h"
#include "RenderingThread.h"
#include "TextureResource.h"
#include "Textures/TensorFlowPixelFormats.h"
#include "Textures/TensorFlowTextureReader.h"

std::optional<tfue::Result<tfue::Tensor>> FTensorFlowCameraStream::Advance(
    const TSharedPtr<FTensorFlowCameraStream>& Self, UTextureRenderTarget2D* Target) {
  if (!IsValid(Target)) return tfue::Failure{"The camera stream's render target is None."};
  const tfue::Result<FTextureRenderTargetResource*> Readable = TensorFlow::ReadableResourceOf(*Target);
  if (!Readable) return Readable.failure();
  FTextureRenderTargetResource* Resource = *Readable;

  // The engine frees a resource through this same queue, so it outlives the command.
  ENQUEUE_RENDER_COMMAND(TensorFlowCameraStream)([Self, Resource](FRHICommandListImmediate& Commands) {
    Self->Collect();
    if (FRHITexture* Texture = Resource->GetRenderTargetTexture()) Self->Request(Commands, Texture);
  });
  const std::lock_guard Lock(Self->Mutex);
  return std::exchange(Self->Newest, std::nullopt);
}

void FTensorFlowCameraStream::Collect() {
  const std::size_t SpareBefore = Spare.size();
  while (!InFlight.empty() && InFlight.front().Readback->IsReady()) {
    Spare.push_back(InFlight.front());
    InFlight.pop_front();
  }
  if (Spare.size() == SpareBefore) return;
  tfue::Result<tfue::Tensor> Picture = Convert(Spare.back());
  const std::lock_guard Lock(Mutex);
  Newest = std::move(Picture);
}

void FTensorFlowCameraStream::Request(FRHICommandListImmediate& Commands, FRHITexture* Texture) {
  constexpr std::size_t MostInFlight = 4;  // A GPU that falls behind drops pictures and costs no more memory.
  if (InFlight.size() >= MostInFlight) return;
  FCopy Copy{nullptr, Texture->GetFormat(), Texture->GetSizeXY().X, Texture->GetSizeXY().Y};
  if (!Spare.empty()) {
    // A readback keeps the size and the format of its first copy.
    const FCopy& Used = Spare.back();
    if (Used.Format == Copy.Format && Used.Width == Copy.Width && Used.Height == Copy.Height) Copy = Used;
    Spare.pop_back();
  }
  if (!Copy.Readback) Copy.Readback = std::make_shared<FRHIGPUTextureReadback>(FName(TEXT("TensorFlowCameraStream")));
  Commands.Transition(FRHITransitionInfo(Texture, ERHIAccess::Unknown, ERHIAccess::CopySrc));
  Copy.Readback->EnqueueCopy(Commands, Texture, FIntVector(0, 0, 0), 0, FIntVector(Copy.Width, Copy.Height, 1));
  Commands.Transition(FRHITransitionInfo(Texture, ERHIAccess::CopySrc, ERHIAccess::SRVMask));
  InFlight.push_back(Copy);
}

tfue::Result<tfue::Tensor> FTensorFlowCameraStream::Convert(const FCopy& Copy) const {
  const std::optional<tfue::PixelFormat> Format = TensorFlow::ByteFormatOf(Copy.Format);
  if (!Format && Copy.Format != PF_FloatRGBA) return tfue::Failure{"The GPU changed the camera stream's format."};
  int32 PitchInPixels = 0;
  const void* Pixels = Copy.Readback->Lock(PitchInPixels, nullptr);
  if (!Pixels) return tfue::Failure{"The GPU gave no picture to the camera stream."};
  const auto Width = static_cast<std::size_t>(Copy.Width), Height = static_cast<std::size_t>(Copy.Height);
  const auto Pitch = static_cast<std::size_t>(PitchInPixels);

  const tfue::Image Unpacked = Format ? tfue::Image() : tfue::fromHalfFloats(Pixels, Width, Height, Pitch);
  tfue::ImageView View = Unpacked.view();
  if (Format) {
    View = {*Format, Width, Height};
    View.rowPitch = Pitch * View.pixelSize();
    View.bytes = {static_cast<const uint8*>(Pixels), View.rowPitch * Height};
  }
  tfue::Result<tfue::Tensor> Picture = tfue::make(tfue::toTensor(View, Options));
  Copy.Readback->Unlock();
  return Picture;
}
