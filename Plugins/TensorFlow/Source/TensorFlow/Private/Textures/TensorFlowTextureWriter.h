#pragma once

#include "Core/Values/Tensor.h"
#include "CoreMinimal.h"

class UTexture;
class UTexture2D;

namespace TensorFlow {

/// `Fill` writes B, G, R, A. Null if the engine cannot make the texture.
UTexture2D* NewTexture(std::size_t Width, std::size_t Height, TFunctionRef<void(std::span<uint8>)> Fill);

// These take a picture as Core/Images/Picture.h describes it.

tfue::Result<UTexture2D*> TextureOfPicture(const tfue::TensorView& Picture);

/// Changes the GPU's pixels, on the render thread, which keeps the picture until then. Where the GPU does not have the
/// texture, it changes those in memory.
tfue::Status WritePicture(const tfue::SharedTensor& Picture, UTexture* Texture);

}  // namespace TensorFlow
