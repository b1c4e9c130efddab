#pragma once

// Evidence: Llama-Unreal, Tempo.
enum EPixelFormat { PF_Unknown, PF_B8G8R8A8, PF_G8, PF_DXT1, PF_FloatRGBA, PF_R32_FLOAT, PF_R8G8B8A8 };

// Evidence: cesium-unreal.
inline constexpr struct {
  int BlockSizeX;
} GPixelFormats[] = {{0}, {1}, {1}, {4}, {1}, {1}, {1}};
