#pragma once

// Evidence: Tempo, Cog, Llama-Unreal.

#include <algorithm>
#include <cmath>
#include <utility>

#include "HAL/Platform.h"

struct FMath {
  static void RandInit(int32 Seed) { std::srand(Seed); }
  template <typename T>
  static T Min(T A, T B) {
    return std::min(A, B);
  }
  template <typename T>
  static T Max(T A, T B) {
    return std::max(A, B);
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
  FVector operator+(const FVector& Other) const { return {X + Other.X, Y + Other.Y, Z + Other.Z}; }
  FVector operator-(const FVector& Other) const { return *this + Other * -1; }
  FVector operator*(double Factor) const { return {X * Factor, Y * Factor, Z * Factor}; }
  bool IsZero() const { return X == 0 && Y == 0 && Z == 0; }
  static const FVector ZeroVector;
  double X, Y, Z;
};
inline const FVector FVector::ZeroVector(0, 0, 0);

struct FRotator {
  FRotator() = default;
  FRotator(double InPitch, double InYaw, double InRoll) : Pitch(InPitch), Yaw(InYaw), Roll(InRoll) {}
  FVector RotateVector(FVector V) const { return Turn(V.Z, V.Y, Roll), Turn(V.X, V.Z, Pitch), Turn(V.X, V.Y, Yaw), V; }
  FVector UnrotateVector(FVector V) const {
    return Turn(V.X, V.Y, -Yaw), Turn(V.X, V.Z, -Pitch), Turn(V.Z, V.Y, -Roll), V;
  }
  static const FRotator ZeroRotator;
  double Pitch, Yaw, Roll;

 private:
  static void Turn(double& From, double& To, double Degrees) {
    const double Angle = Degrees * std::acos(-1.0) / 180;
    To = std::exchange(From, From * std::cos(Angle) - To * std::sin(Angle)) * std::sin(Angle) + To * std::cos(Angle);
  }
};
inline const FRotator FRotator::ZeroRotator(0, 0, 0);

struct FColor {
  FColor() = default;
  FColor(uint8 InR, uint8 InG, uint8 InB, uint8 InA = 255) : B(InB), G(InG), R(InR), A(InA) {}
  bool operator==(const FColor&) const = default;
  uint8 B, G, R, A;
};

struct FLinearColor {
  FLinearColor() = default;
  FLinearColor(float InR, float InG, float InB, float InA) : R(InR), G(InG), B(InB), A(InA) {}
  explicit FLinearColor(const FColor& In) : FLinearColor(In.R / 255.0f, In.G / 255.0f, In.B / 255.0f, In.A / 255.0f) {}
  static const FLinearColor White;
  float R, G, B, A;
};
inline const FLinearColor FLinearColor::White{1, 1, 1, 1};
