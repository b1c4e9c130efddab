#pragma once

#include "UObject/Object.h"

// Evidence: cesium-unreal, and Epic's page on RegisterWithGameInstance. Open projects give a node a pin for its
// own object with the class's ExposedAsyncProxy.
class UBlueprintAsyncActionBase : public UObject {
  STAND_IN_CLASS(UBlueprintAsyncActionBase, UObject)
  virtual void Activate() {}
  virtual void RegisterWithGameInstance(const UObject*) { AddToRoot(); }
  virtual void SetReadyToDestroy() { RemoveFromRoot(); }
};
