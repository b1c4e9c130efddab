#pragma once

#include "Components/SceneComponent.h"

// Evidence: Epic's page on the class.
class UTextRenderComponent : public USceneComponent {
  STAND_IN_CLASS(UTextRenderComponent, USceneComponent)
  void SetText(const FText& Value) { Text = Value; }
  FText Text;
};
