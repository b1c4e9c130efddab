#pragma once

#include "CoreMinimal.h"
#include "PixelFormat.h"

struct FIntPoint {
  int32 X, Y;
};

struct FIntVector {
  FIntVector(int32 InX, int32 InY, int32 InZ) : X(InX), Y(InY), Z(InZ) {}
  int32 X, Y, Z;
};

// Evidence: Tempo.
class FRHITexture {
 public:
  EPixelFormat GetFormat() const { return StandInFormat; }
  FIntPoint GetSizeXY() const { return StandInSize; }

  EPixelFormat StandInFormat = PF_B8G8R8A8;
  FIntPoint StandInSize{};
  TArray<uint8> StandInBytes;
};
