#pragma once

// Evidence: cesium-unreal.

#include "UObject/Object.h"

struct ConstructorHelpers {
  template <typename T>
  struct FObjectFinder {
    explicit FObjectFinder(const TCHAR* Path) : Object(LoadObject<T>(nullptr, Path)) { Object->AddToRoot(); }
    TObjectPtr<T> Object;
  };
};
