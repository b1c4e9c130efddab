#pragma once

#include "CoreMinimal.h"
#include "PixelFormat.h"

struct FIntPoint {
  int32 X, Y;
};

struct FIntRect {
  FIntRect(int32, int32, int32, int32) {}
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

  TArray<FColor> StandInColors() const {
    check(StandInFormat == PF_B8G8R8A8 || StandInFormat == PF_R8G8B8A8 || StandInFormat == PF_G8);
    const bool bIsGrey = StandInFormat == PF_G8;
    TArray<FColor> Colors;
    Colors.SetNumUninitialized(StandInBytes.Num() / (bIsGrey ? 1 : 4));
    if (!bIsGrey && !Colors.IsEmpty()) FMemory::Memcpy(Colors.GetData(), StandInBytes.GetData(), 4 * Colors.Num());
    for (int32 Index = 0; StandInFormat != PF_B8G8R8A8 && Index < Colors.Num(); ++Index) {
      FColor& Color = Colors[Index];
      Color = bIsGrey ? FColor(StandInBytes[Index], 0, 0, 0) : FColor(Color.B, Color.G, Color.R, Color.A);
    }
    return Colors;
  }

  EPixelFormat StandInFormat = PF_B8G8R8A8;
  FIntPoint StandInSize{};
  TArray<uint8> StandInBytes;
};
