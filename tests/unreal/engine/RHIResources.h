#pragma once

#include "CoreMinimal.h"
#include "PixelFormat.h"

struct FIntPoint {
  int32 X, Y;
};

// Evidence: Tempo, and open projects for GetSizeXY.
class FRHITexture {
 public:
  EPixelFormat GetFormat() const { return StandInFormat; }
  FIntPoint GetSizeXY() const { return StandInSize; }

  EPixelFormat StandInFormat = PF_B8G8R8A8;
  FIntPoint StandInSize{};
  TArray<uint8> StandInBytes;
};
