#pragma once

#include <list>

#include "Engine/Texture2D.h"
#include "Engine/TextureRenderTarget2D.h"

namespace Case {

inline TArray<uint8>& BytesOf(UTexture2D* Texture) {
  return Texture->GetPlatformData()->Mips[0].BulkData.StandInBytes;
}
inline TArray<uint8>& BytesOf(UTextureRenderTarget2D* Target) {
  return Target->StandInResource.StandInTexture.StandInBytes;
}

inline UTexture2D* NewTexture(int32 Width, int32 Height, EPixelFormat Format, const TArray<uint8>& Bytes) {
  UTexture2D* Texture = UTexture2D::CreateTransient(Width, Height, Format);
  BytesOf(Texture) = Bytes;
  return Texture;
}

/// One pixel. The update is still in the render thread's queue.
inline UTexture2D* TextureChangedOnGpu(EPixelFormat Format, const TArray<uint8>& Old, const TArray<uint8>& New) {
  static std::list<TArray<uint8>> Lent;
  UTexture2D* Texture = NewTexture(1, 1, Format, Old);
  Texture->UpdateResource();
  Texture->UpdateTextureRegions(0, 1, nullptr, New.Num(), New.Num(), Lent.emplace_back(New).GetData(), nullptr);
  return Texture;
}

inline UTextureRenderTarget2D* NewTarget(int32 Width, int32 Height, EPixelFormat Format, const TArray<uint8>& Bytes) {
  auto* Target = NewObject<UTextureRenderTarget2D>();
  Target->InitCustomFormat(Width, Height, Format, true);
  BytesOf(Target) = Bytes;
  return Target;
}

/// Linear (0.5, 4, -1) with an alpha of 0.5, in 16-bit floats. On screen it is (188, 255, 0), with an alpha of 128.
inline const TArray<uint8> BrightHalfFloats = {0x00, 0x38, 0x00, 0x44, 0x00, 0xBC, 0x00, 0x38};

}  // namespace Case
