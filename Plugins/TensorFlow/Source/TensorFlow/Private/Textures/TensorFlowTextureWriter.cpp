#include "Textures/TensorFlowTextureWriter.h"

#include "Core/Images/FloatPixels.h"
#include "Core/Images/Picture.h"
#include "Engine/Texture2D.h"
#include "Engine/TextureRenderTarget2D.h"
#include "Misc/App.h"
#include "RHICommandList.h"
#include "RHIResources.h"
#include "RHITypes.h"
#include "RenderingThread.h"
#include "TensorFlowCoreTypes.h"
#include "TextureResource.h"

namespace TensorFlow {
namespace {

tfue::Failure Unwritable(const UTexture& Texture, const std::string& Cause) {
  return {"The texture " + ToUtf8(Texture.GetName()) + " cannot be written: " + Cause};
}

std::optional<tfue::SurfaceFormat> SurfaceFormatOf(EPixelFormat Format) {
  if (Format == PF_B8G8R8A8) return tfue::SurfaceFormat::Bgra8;
  if (Format == PF_R8G8B8A8) return tfue::SurfaceFormat::Rgba8;
  if (Format == PF_G8) return tfue::SurfaceFormat::Grey8;
  if (Format == PF_FloatRGBA) return tfue::SurfaceFormat::HalfRgba;
  return std::nullopt;
}

tfue::Result<tfue::Surface> SurfaceFor(const tfue::TensorView& Picture, EPixelFormat Format, int32 Width,
                                       int32 Height) {
  const std::optional<tfue::SurfaceFormat> Layout = SurfaceFormatOf(Format);
  if (!Layout) return tfue::Failure{"its format must be uncompressed R8, RGBA8, RGBA8 SRGB or RGBA16f."};
  const tfue::Surface Surface{*Layout, static_cast<std::size_t>(Width), static_cast<std::size_t>(Height)};
  if (const tfue::Status Fits = tfue::validateFit(Picture, Surface); !Fits) return Fits.failure();
  return Surface;
}

/// Render thread. The GPU's texture is looked at anew, since it may be a placeholder or have another format.
void UploadPicture(FRHICommandListImmediate& Commands, const tfue::TensorView& Picture, FRHITexture* Texture) {
  if (!Texture) return;
  const FIntPoint Size = Texture->GetSizeXY();
  const tfue::Result<tfue::Surface> Surface = SurfaceFor(Picture, Texture->GetFormat(), Size.X, Size.Y);
  if (!Succeeded(Surface, TEXT("Write Result Picture, on the GPU"))) return;
  TArray64<uint8> Bytes;
  Bytes.SetNumUninitialized(static_cast<int64>(Surface->size()));
  tfue::writePicture(Picture, Surface->format, {Bytes.GetData(), Surface->size()});
  const FUpdateTextureRegion2D Region(0, 0, 0, 0, static_cast<uint32>(Size.X), static_cast<uint32>(Size.Y));
  Commands.UpdateTexture2D(Texture, 0, Region, static_cast<uint32>(Surface->pitch()), Bytes.GetData());
}

void FillFirstMip(UTexture2D& Texture, std::size_t Size, TFunctionRef<void(std::span<uint8>)> Fill) {
  FByteBulkData& Bytes = Texture.GetPlatformData()->Mips[0].BulkData;
  Fill(std::span<uint8>(static_cast<uint8*>(Bytes.Lock(LOCK_READ_WRITE)), Size));
  Bytes.Unlock();
  Texture.UpdateResource();
}

// The engine frees a resource through the same queue as these commands, so it outlives them.

tfue::Status WriteToRenderTarget(const tfue::SharedTensor& Picture, UTextureRenderTarget2D& Target) {
  FTextureRenderTargetResource* Resource =
      FApp::CanEverRender() ? Target.GameThread_GetRenderTargetResource() : nullptr;
  if (!Resource) return Unwritable(Target, "it has no size, or the game does not render.");
  const tfue::Result<tfue::Surface> Surface = SurfaceFor(Picture, Target.GetFormat(), Target.SizeX, Target.SizeY);
  if (!Surface) return Unwritable(Target, Surface.failure().message);
  ENQUEUE_RENDER_COMMAND(TensorFlowWriteRenderTarget)([Picture, Resource](FRHICommandListImmediate& Commands) {
    UploadPicture(Commands, Picture, Resource->GetRenderTargetTexture());
  });
  return tfue::Done{};
}

tfue::Status WriteToTexture2D(const tfue::SharedTensor& Picture, UTexture2D& Texture) {
  const tfue::Result<tfue::Surface> Surface =
      SurfaceFor(Picture, Texture.GetPixelFormat(), Texture.GetSizeX(), Texture.GetSizeY());
  if (!Surface) return Unwritable(Texture, Surface.failure().message);
  FTexturePlatformData* Data = Texture.GetPlatformData();
  if (!Data || Data->Mips.Num() != 1) return Unwritable(Texture, "its smaller mips would keep the old picture.");
  if (FTextureResource* Resource = FApp::CanEverRender() ? Texture.GetResource() : nullptr) {
    ENQUEUE_RENDER_COMMAND(TensorFlowWriteTexture)([Picture, Resource](FRHICommandListImmediate& Commands) {
      UploadPicture(Commands, Picture, Resource->GetTextureRHI());
    });
    return tfue::Done{};
  }
  FByteBulkData& Bytes = Data->Mips[0].BulkData;
  if (!Bytes.IsBulkDataLoaded() || Bytes.GetBulkDataSize() != static_cast<int64>(Surface->size())) {
    return Unwritable(Texture, "its pixels are neither in memory nor on the GPU.");
  }
  FillFirstMip(Texture, Surface->size(),
               [&](std::span<uint8> Out) { tfue::writePicture(Picture, Surface->format, Out); });
  return tfue::Done{};
}

}  // namespace

UTexture2D* NewTexture(std::size_t Width, std::size_t Height, TFunctionRef<void(std::span<uint8>)> Fill) {
  UTexture2D* Texture = UTexture2D::CreateTransient(static_cast<int32>(Width), static_cast<int32>(Height), PF_B8G8R8A8);
  if (Texture) FillFirstMip(*Texture, 4 * Width * Height, Fill);
  return Texture;
}

tfue::Result<UTexture2D*> TextureOfPicture(const tfue::TensorView& Picture) {
  const auto Height = static_cast<std::size_t>(Picture.shape[0]), Width = static_cast<std::size_t>(Picture.shape[1]);
  const auto Fill = [&](std::span<uint8> Out) { tfue::writePicture(Picture, tfue::SurfaceFormat::Bgra8, Out); };
  const bool bFits = Width <= tfue::kMaxTextureSide && Height <= tfue::kMaxTextureSide;
  if (UTexture2D* Texture = bFits ? NewTexture(Width, Height, Fill) : nullptr) return Texture;
  return tfue::Failure{"No texture can be " + std::to_string(Width) + "x" + std::to_string(Height) +
                       ": a side is at most " + std::to_string(tfue::kMaxTextureSide) + " pixels."};
}

tfue::Status WritePicture(const tfue::SharedTensor& Picture, UTexture* Texture) {
  if (!IsValid(Texture)) return tfue::Failure{"The texture is None."};
  if (auto* Target = Cast<UTextureRenderTarget2D>(Texture)) return WriteToRenderTarget(Picture, *Target);
  if (auto* Flat = Cast<UTexture2D>(Texture)) return WriteToTexture2D(Picture, *Flat);
  return Unwritable(*Texture, "it is neither a 2D texture nor a 2D render target.");
}

}  // namespace TensorFlow
