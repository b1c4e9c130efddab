#pragma once

// Evidence: open projects that finish a texture before they read it, always inside WITH_EDITOR.

#include "Engine/Texture.h"

#if WITH_EDITOR
struct FTextureCompilingManager {
  static FTextureCompilingManager Get() { return {}; }
  void FinishCompilation(std::initializer_list<UTexture*>) {}
};
#endif
