#pragma once

#include <memory>

#include "Core/Images/ImageTensor.h"
#include "CoreMinimal.h"

class FTextureRenderTargetResource;
class UTexture;
class UTextureRenderTarget2D;

namespace TensorFlow {

/// A valid image.
struct FTexturePixels {
  tfue::ImageView View;
  std::shared_ptr<const void> Owner;
  bool bLocksTexture = false;  ///< If so, let it go before anything else runs.
};

/// Fails unless the target is on the GPU, in one of `ByteFormatOf`'s formats or in 16-bit floats.
tfue::Result<FTextureRenderTargetResource*> ReadableResourceOf(UTextureRenderTarget2D& Target);

/// Mip 0 of a 2D texture, or a render target. Waits for the GPU if that has the texture.
tfue::Result<FTexturePixels> ReadTexture(UTexture* Texture);

/// As `ReadTexture`, but any thread may keep the pixels.
tfue::Result<FTexturePixels> ReadTextureToKeep(UTexture* Texture);

/// Borrows the pixels, or passes on their failure.
tfue::Result<tfue::TensorRecipe> AsTensor(const tfue::Result<FTexturePixels>& Pixels,
                                          const tfue::ImageTensorOptions& Options);

}  // namespace TensorFlow
