#pragma once

// Evidence: Tempo, Cog, FlowGraph.

#include "UObject/Object.h"

namespace EEndPlayReason {
enum Type { Destroyed, LevelTransition, EndPlayInEditor, RemovedFromWorld, Quit };
}
namespace EWorldType {
enum Type { None, Game, Editor, PIE };
}
enum ELevelTick { LEVELTICK_TimeOnly, LEVELTICK_ViewportsOnly, LEVELTICK_All };
enum ECollisionChannel { ECC_WorldStatic, ECC_WorldDynamic, ECC_Pawn, ECC_Visibility, ECC_Camera };
namespace ECollisionEnabled {
enum Type { NoCollision, QueryOnly };
}
enum class ETeleportType : uint8 { None, TeleportPhysics };
enum ESceneCaptureSource { SCS_SceneColorHDR, SCS_FinalColorLDR, SCS_SceneDepth };
enum EBlendMode { BLEND_Opaque, BLEND_Masked, BLEND_Translucent };

struct FActorComponentTickFunction {
  bool bCanEverTick = false;
  bool bTickEvenWhenPaused = false;
};

template <typename T>
class TEnumAsByte {
 public:
  TEnumAsByte(T In = T()) : Value(static_cast<uint8>(In)) {}
  operator T() const { return static_cast<T>(Value); }

 private:
  uint8 Value;
};
