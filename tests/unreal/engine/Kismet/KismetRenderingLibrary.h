#pragma once

// Evidence: Llama-Unreal, Tempo, and Epic's page on the class.

#include "Engine/Canvas.h"
#include "Engine/TextureRenderTarget2D.h"

struct FDrawToRenderTargetContext {};

struct UKismetRenderingLibrary {
  static UTextureRenderTarget2D* CreateRenderTarget2D(UObject*, int32 Width, int32 Height,
                                                      ETextureRenderTargetFormat Format) {
    auto* Target = NewObject<UTextureRenderTarget2D>();
    Target->InitCustomFormat(Width, Height, Format == RTF_RGBA16f ? PF_FloatRGBA : PF_B8G8R8A8, true);
    return Target;
  }
  static void ReleaseRenderTarget2D(UTextureRenderTarget2D*) {}
  static void BeginDrawCanvasToRenderTarget(UObject*, UTextureRenderTarget2D* Target, UCanvas*& Canvas, FVector2D&,
                                            FDrawToRenderTargetContext&) {
    Canvas = NewObject<UCanvas>();
    Canvas->StandInTarget = &Target->StandInResource.StandInTexture;
  }
  static void EndDrawCanvasToRenderTarget(UObject*, const FDrawToRenderTargetContext&) {}
};
