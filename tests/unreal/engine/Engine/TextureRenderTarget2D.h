#pragma once

// Evidence: Cosys-AirSim, Llama-Unreal, Tempo, ue-mcp.

#include "Engine/Texture.h"
#include "Misc/App.h"
#include "TextureResource.h"

enum ETextureRenderTargetFormat { RTF_RGBA8, RTF_RGBA8_SRGB, RTF_RGBA16f, RTF_R32f };

class UTextureRenderTarget2D : public UTexture {
  STAND_IN_CLASS(UTextureRenderTarget2D, UTexture)
  void InitCustomFormat(uint32 Width, uint32 Height, EPixelFormat Format, bool /*bForceLinearGamma*/) {
    FRHITexture& Texture = StandInResource.StandInTexture;
    Texture.StandInSize = {SizeX = static_cast<int32>(Width), SizeY = static_cast<int32>(Height)};
    Texture.StandInFormat = Format;
    Texture.StandInBytes.SetNum(SizeX * SizeY * (Format == PF_FloatRGBA ? 8 : Format == PF_G8 ? 1 : 4));
  }
  FTextureRenderTargetResource* GameThread_GetRenderTargetResource() {
    return SizeX > 0 && FApp::CanEverRender() ? &StandInResource : nullptr;
  }
  void UpdateResourceImmediate(bool /*bClear*/) {}
  EPixelFormat GetFormat() const { return StandInResource.StandInTexture.GetFormat(); }
  int32 SizeX = 0, SizeY = 0;

  FTextureRenderTargetResource StandInResource;
};
