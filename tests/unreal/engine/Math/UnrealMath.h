#pragma once

// Evidence: Tempo, Cog, Llama-Unreal.

#include <algorithm>

#include "HAL/Platform.h"

struct FMath {
  template <typename T>
  static T Min(T A, T B) {
    return std::min(A, B);
  }
  template <typename T>
  static T Max(T A, T B) {
    return std::max(A, B);
  }
  template <typename T>
  static T Clamp(T Value, T Low, T High) {
    return std::clamp(Value, Low, High);
  }
};

struct FVector2D {
  FVector2D() = default;
  FVector2D(double InX, double InY) : X(InX), Y(InY) {}
  static const FVector2D ZeroVector, UnitVector;
  double X, Y;
};
inline const FVector2D FVector2D::ZeroVector(0, 0), FVector2D::UnitVector(1, 1);

struct FVector {
  FVector() = default;
  FVector(double InX, double InY, double InZ) : X(InX), Y(InY), Z(InZ) {}
  static const FVector ZeroVector;
  double X, Y, Z;
};
inline const FVector FVector::ZeroVector(0, 0, 0);

struct FRotator {
  FRotator() = default;
  FRotator(double InPitch, double InYaw, double InRoll) : Pitch(InPitch), Yaw(InYaw), Roll(InRoll) {}
  static const FRotator ZeroRotator;
  double Pitch, Yaw, Roll;
};
inline const FRotator FRotator::ZeroRotator(0, 0, 0);

struct FColor {
  FColor() = default;
  FColor(uint8 InR, uint8 InG, uint8 InB, uint8 InA = 255) : B(InB), G(InG), R(InR), A(InA) {}
  bool operator==(const FColor&) const = default;
  uint8 B, G, R, A;
};

struct FLinearColor {
  static const FLinearColor White;
  float R, G, B, A;
};
inline const FLinearColor FLinearColor::White{1, 1, 1, 1};
