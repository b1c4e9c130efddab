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
  /// Only to channels of 0 or 1.
  static void ClearRenderTarget2D(UObject*, UTextureRenderTarget2D* Target, FLinearColor Color) {
    const auto Is = [](float Channel, uint8 One) { return Channel > 0 ? One : uint8{0}; };
    const TArray<uint8> Pixel =
        Target->GetFormat() == PF_FloatRGBA
            ? TArray<uint8>{0, Is(Color.R, 0x3C), 0, Is(Color.G, 0x3C), 0, Is(Color.B, 0x3C), 0, Is(Color.A, 0x3C)}
            : TArray<uint8>{Is(Color.B, 255), Is(Color.G, 255), Is(Color.R, 255), Is(Color.A, 255)};
    TArray<uint8>& Bytes = Target->StandInResource.StandInTexture.StandInBytes;
    for (int32 Index = 0; Index < Bytes.Num(); ++Index) Bytes[Index] = Pixel[Index % Pixel.Num()];
  }
  static void ReleaseRenderTarget2D(UTextureRenderTarget2D*) {}
  static void BeginDrawCanvasToRenderTarget(UObject*, UTextureRenderTarget2D* Target, UCanvas*& Canvas, FVector2D&,
                                            FDrawToRenderTargetContext&) {
    Canvas = NewObject<UCanvas>();
    Canvas->StandInTarget = &Target->StandInResource.StandInTexture;
  }
  static void EndDrawCanvasToRenderTarget(UObject*, const FDrawToRenderTargetContext&) {}
};
