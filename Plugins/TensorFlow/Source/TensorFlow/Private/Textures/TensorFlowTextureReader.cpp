#include "Textures/TensorFlowTextureReader.h"

#include "Core/Images/Image.h"
#include "Engine/Canvas.h"
#include "Engine/Engine.h"
#include "Engine/Texture2D.h"
#include "Engine/TextureRenderTarget2D.h"
#include "Engine/World.h"
#include "ImageCore.h"
#include "ImageUtils.h"
#include "Kismet/KismetRenderingLibrary.h"
#include "Math/Float16Color.h"
#include "Misc/App.h"
#include "RHICommandList.h"
#include "RHIResources.h"
#include "RenderingThread.h"
#include "TensorFlowCoreTypes.h"
#include "TextureResource.h"
#include "Textures/TensorFlowPixelFormats.h"
#include "UnrealClient.h"

#if WITH_EDITOR
#include "TextureCompiler.h"
#endif

namespace TensorFlow {
namespace {

using FMaybePixels = std::optional<FTexturePixels>;

tfue::Failure Unreadable(const UTexture& Texture, const char* Cause) {
  return {"The texture " + ToUtf8(Texture.GetName()) + " cannot be read: " + Cause};
}

FMaybePixels PixelsAt(tfue::PixelFormat Format, int32 Width, int32 Height, const void* Bytes, int64 Size,
                      std::shared_ptr<const void> Owner) {
  const tfue::ImageView View{Format,
                             static_cast<std::size_t>(Width),
                             static_cast<std::size_t>(Height),
                             {static_cast<const uint8*>(Bytes), static_cast<std::size_t>(Bytes ? Size : 0)}};
  if (!tfue::validate(View)) return std::nullopt;
  return FTexturePixels{View, std::move(Owner)};
}

/// What the GPU gave for a texture of this format. Of a one-channel texture, only red is sure to hold the value.
FMaybePixels PixelsOfColors(const std::shared_ptr<TArray<FColor>>& Colors, EPixelFormat Format, int32 Width,
                            int32 Height) {
  if (Format == PF_G8) {
    for (FColor& Color : *Colors) Color = FColor(Color.R, Color.R, Color.R);
  }
  return PixelsAt(tfue::PixelFormat::Bgra8, Width, Height, Colors->GetData(), int64{4} * Colors->Num(), Colors);
}

FMaybePixels ReadRenderTarget(UTextureRenderTarget2D* Target, FTextureRenderTargetResource* Resource) {
  const int32 Width = Target->SizeX, Height = Target->SizeY;
  if (Target->GetFormat() == PF_FloatRGBA) {
    // ReadPixels would rescale the picture to fit its brightest pixel.
    TArray<FFloat16Color> Halves;
    if (!Resource->ReadFloat16Pixels(Halves) || Halves.Num() != Width * Height) return std::nullopt;
    const auto Columns = static_cast<std::size_t>(Width);
    const auto Image = std::make_shared<tfue::Image>(
        tfue::fromHalfFloats(Halves.GetData(), Columns, static_cast<std::size_t>(Height), Columns));
    return FTexturePixels{Image->view(), Image};
  }
  const auto Colors = std::make_shared<TArray<FColor>>();
  if (!Resource->ReadPixels(*Colors)) return std::nullopt;
  return PixelsOfColors(Colors, Target->GetFormat(), Width, Height);
}

/// Gives the GPU the whole texture, in place of a placeholder or of its smaller mips.
void FinishLoading(UTexture2D* Texture) {
#if WITH_EDITOR
  FTextureCompilingManager::Get().FinishCompilation({Texture});
#endif
  Texture->SetForceMipLevelsToBeResident(1.0f);
  Texture->WaitForStreaming();
}

/// The GPU's own bytes, if they are plain channels at the texture's full size.
FMaybePixels ReadSurface(UTexture2D* Texture) {
  FTextureResource* Resource = Texture->GetResource();
  const int32 Width = Texture->GetSizeX(), Height = Texture->GetSizeY();
  const auto Colors = std::make_shared<TArray<FColor>>();
  ENQUEUE_RENDER_COMMAND(TensorFlowReadTexture)([Resource, Width, Height, Colors](FRHICommandListImmediate& Commands) {
    FRHITexture* Surface = Resource->GetTextureRHI();
    if (!Surface || !ByteFormatOf(Surface->GetFormat())) return;
    if (Surface->GetSizeXY().X != Width || Surface->GetSizeXY().Y != Height) return;
    FReadSurfaceDataFlags Flags;
    Flags.SetLinearToGamma(false);
    Commands.ReadSurfaceData(Surface, FIntRect(0, 0, Width, Height), *Colors, Flags);
  });
  FlushRenderingCommands();
  return PixelsOfColors(Colors, Texture->GetPixelFormat(), Width, Height);
}

/// Textures made at run time keep their pixels in memory; assets seldom do.
FMaybePixels ReadMip(UTexture2D* Texture) {
  FTexturePlatformData* Data = Texture->GetPlatformData();
  const std::optional<tfue::PixelFormat> Format = ByteFormatOf(Texture->GetPixelFormat());
  if (!Format || !Data || Data->Mips.Num() == 0 || !Data->Mips[0].BulkData.IsBulkDataLoaded()) return std::nullopt;
  FTexture2DMipMap& Mip = Data->Mips[0];
  const int64 Size = Mip.BulkData.GetBulkDataSize();
  const void* Bytes = Mip.BulkData.LockReadOnly();
  const std::shared_ptr<FTexture2DMipMap> Lock(&Mip, [](FTexture2DMipMap* Locked) { Locked->BulkData.Unlock(); });
  FMaybePixels Pixels = PixelsAt(*Format, Mip.SizeX, Mip.SizeY, Bytes, Size, Lock);
  if (Pixels) Pixels->bLocksTexture = true;
  return Pixels;
}

/// The editor has each asset as it was imported.
FMaybePixels ReadSource([[maybe_unused]] UTexture2D* Texture) {
#if WITH_EDITORONLY_DATA
  const auto Image = std::make_shared<FImage>();
  if (!Texture->Source.IsValid() || !FImageUtils::GetTexture2DSourceImage(Texture, *Image)) return std::nullopt;
  Image->ChangeFormat(ERawImageFormat::BGRA8, Texture->SRGB ? EGammaSpace::sRGB : EGammaSpace::Linear);
  return PixelsAt(tfue::PixelFormat::Bgra8, Image->SizeX, Image->SizeY, Image->RawData.GetData(), Image->RawData.Num(),
                  Image);
#else
  return std::nullopt;
#endif
}

/// The GPU can unpack any format.
FMaybePixels ReadByDrawing(UTexture2D* Texture) {
  UWorld* World = nullptr;
  for (const FWorldContext& Context : GEngine->GetWorldContexts()) {
    if (Context.World()) World = Context.World();
  }
  if (!World) return std::nullopt;
  UTextureRenderTarget2D* Target = UKismetRenderingLibrary::CreateRenderTarget2D(
      World, Texture->GetSizeX(), Texture->GetSizeY(), Texture->SRGB ? RTF_RGBA8_SRGB : RTF_RGBA8);
  if (!Target) return std::nullopt;

  UCanvas* Canvas = nullptr;
  FVector2D Size = FVector2D::ZeroVector;
  FDrawToRenderTargetContext Drawing;
  UKismetRenderingLibrary::BeginDrawCanvasToRenderTarget(World, Target, Canvas, Size, Drawing);
  FMaybePixels Pixels;
  if (Canvas) {
    Canvas->K2_DrawTexture(Texture, FVector2D::ZeroVector, Size, FVector2D::ZeroVector, FVector2D::UnitVector,
                           FLinearColor::White, BLEND_Opaque);
    UKismetRenderingLibrary::EndDrawCanvasToRenderTarget(World, Drawing);
    if (const auto Resource = ReadableResourceOf(*Target)) Pixels = ReadRenderTarget(Target, *Resource);
  }
  UKismetRenderingLibrary::ReleaseRenderTarget2D(Target);
  return Pixels;
}

/// The copy in memory is not used: `UpdateTextureRegions`, a video or a shader changes the GPU's alone, and leaves no
/// sign of it.
tfue::Result<FTexturePixels> ReadFromGpu(UTexture2D* Texture) {
  FinishLoading(Texture);
  FMaybePixels Pixels;
  if (Texture->GetResource()) {
    if (ByteFormatOf(Texture->GetPixelFormat())) Pixels = ReadSurface(Texture);
    // Compression is lossy, so the picture as it was imported is the better one.
    if (IsBlockCompressed(Texture->GetPixelFormat())) Pixels = ReadSource(Texture);
    if (!Pixels) Pixels = ReadByDrawing(Texture);
  }
  if (Pixels) return std::move(*Pixels);
  return Unreadable(*Texture, "the GPU gave no picture.");
}

tfue::Result<FTexturePixels> ReadFromMemory(UTexture2D* Texture) {
  FMaybePixels Pixels = ReadMip(Texture);
  if (!Pixels) Pixels = ReadSource(Texture);
  if (Pixels) return std::move(*Pixels);
  return Unreadable(*Texture, "its pixels are not in memory, and it cannot be drawn.");
}

}  // namespace

tfue::Result<FTextureRenderTargetResource*> ReadableResourceOf(UTextureRenderTarget2D& Target) {
  FTextureRenderTargetResource* Resource =
      FApp::CanEverRender() ? Target.GameThread_GetRenderTargetResource() : nullptr;
  if (!Resource) return Unreadable(Target, "it has no size, or the game does not render.");
  // The engine rescales other formats to fit their brightest pixel, if it can convert them at all.
  if (ByteFormatOf(Target.GetFormat()) || Target.GetFormat() == PF_FloatRGBA) return Resource;
  return Unreadable(Target, "its format must be R8, RGBA8, RGBA8 SRGB or RGBA16f.");
}

tfue::Result<FTexturePixels> ReadTexture(UTexture* Texture) {
  if (!IsValid(Texture)) return tfue::Failure{"The texture is None."};
  if (UTextureRenderTarget2D* Target = Cast<UTextureRenderTarget2D>(Texture)) {
    const tfue::Result<FTextureRenderTargetResource*> Resource = ReadableResourceOf(*Target);
    if (!Resource) return Resource.failure();
    if (FMaybePixels Pixels = ReadRenderTarget(Target, *Resource)) return std::move(*Pixels);
    return Unreadable(*Texture, "the GPU gave no picture.");
  }
  UTexture2D* Flat = Cast<UTexture2D>(Texture);
  if (!Flat) return Unreadable(*Texture, "it is neither a 2D texture nor a 2D render target. Draw it into one first.");
  return FApp::CanEverRender() && Flat->GetResource() ? ReadFromGpu(Flat) : ReadFromMemory(Flat);
}

tfue::Result<FTexturePixels> ReadTextureToKeep(UTexture* Texture) {
  tfue::Result<FTexturePixels> Pixels = ReadTexture(Texture);
  if (!Pixels || !Pixels->bLocksTexture) return Pixels;
  const auto Copy = std::make_shared<tfue::Image>(tfue::copyOf(Pixels->View));
  return FTexturePixels{Copy->view(), Copy};
}

tfue::Result<tfue::TensorRecipe> AsTensor(const tfue::Result<FTexturePixels>& Pixels,
                                          const tfue::ImageTensorOptions& Options) {
  if (!Pixels) return Pixels.failure();
  return tfue::toTensor(Pixels->View, Options);
}

}  // namespace TensorFlow
