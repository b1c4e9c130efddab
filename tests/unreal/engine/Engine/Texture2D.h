#pragma once

// Evidence: Llama-Unreal, Unreal_mcp, Cog, and Epic's pages on CreateTransient and WaitForStreaming.

#include "Engine/Texture.h"
#include "TextureResource.h"

struct FTexturePlatformData {
  TArray<FTexture2DMipMap> Mips;
};

class UTexture2D : public UTexture {
  STAND_IN_CLASS(UTexture2D, UTexture)
  static UTexture2D* CreateTransient(int32 Width, int32 Height, EPixelFormat InFormat) {
    UTexture2D* Texture = NewObject<UTexture2D>();
    Texture->Format = InFormat;
    Texture->Data.Mips.Add({static_cast<uint16>(Width), static_cast<uint16>(Height)});
    Texture->Data.Mips[0].BulkData.StandInBytes.SetNumUninitialized(Width * Height * (InFormat == PF_G8 ? 1 : 4));
    return Texture;
  }
  FTexturePlatformData* GetPlatformData() { return Data.Mips.IsEmpty() ? nullptr : &Data; }
  EPixelFormat GetPixelFormat() const { return Format; }
  int32 GetSizeX() const { return Data.Mips.IsEmpty() ? 0 : Data.Mips[0].SizeX; }
  int32 GetSizeY() const { return Data.Mips.IsEmpty() ? 0 : Data.Mips[0].SizeY; }
  void UpdateResource() {
    bStandInUploaded = true;
    StandInGpuCopy.StandInTexture = {Format, {GetSizeX(), GetSizeY()}, Data.Mips[0].BulkData.StandInBytes};
  }
  /// Always the whole texture. Only the GPU's copy changes, and only when the render thread gets to it.
  template <typename Cleanup>
  void UpdateTextureRegions(int32, uint32, const FUpdateTextureRegion2D*, uint32 Pitch, uint32, uint8* Bytes, Cleanup) {
    StandIn::EnqueueRenderCommand([this, Pitch, Bytes](FRHICommandListImmediate&) {
      StandInGpuCopy.StandInTexture.StandInBytes = TArray<uint8>(Bytes, static_cast<int32>(Pitch) * GetSizeY());
    });
  }
  void SetForceMipLevelsToBeResident(float) {}
  void WaitForStreaming() {}

  TArray<uint8> StandInImported;  ///< B, G, R, A: what the source holds.
  TArray<uint8> StandInDrawn;     ///< B, G, R, A: what the GPU draws.

 private:
  FTexturePlatformData Data;
  EPixelFormat Format = PF_Unknown;
};

#if WITH_EDITORONLY_DATA
/// Every texture asset is a compressed white pixel.
template <>
inline UTexture2D* LoadObject(UObject*, const TCHAR*) {
  UTexture2D* Texture = UTexture2D::CreateTransient(1, 1, PF_DXT1);
  Texture->StandInImported = {255, 255, 255, 255};
  Texture->Source.bStandInValid = true;
  return Texture;
}
#endif
