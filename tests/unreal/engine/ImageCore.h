#pragma once

// Evidence: Epic's pages on FImage and FImage::ChangeFormat.

#include "CoreMinimal.h"

namespace ERawImageFormat {
enum Type : uint8 { G8, BGRA8 };
}
enum class EGammaSpace : uint8 { Linear, Pow22, sRGB };

/// Always B, G, R, A here.
struct FImage {
  void ChangeFormat(ERawImageFormat::Type, EGammaSpace) {}
  int32 SizeX = 0, SizeY = 0;
  TArray64<uint8> RawData;
};
