#pragma once

#include <optional>

#include "Core/Images/Pixels.h"
#include "CoreMinimal.h"
#include "PixelFormat.h"

namespace TensorFlow {

/// Nothing for a format whose bytes are not plain channels.
inline std::optional<tfue::PixelFormat> ByteFormatOf(EPixelFormat Format) {
  if (Format == PF_B8G8R8A8) return tfue::PixelFormat::Bgra8;
  if (Format == PF_R8G8B8A8) return tfue::PixelFormat::Rgba8;
  if (Format == PF_G8) return tfue::PixelFormat::Grey8;
  return std::nullopt;
}

inline bool IsBlockCompressed(EPixelFormat Format) {
  return GPixelFormats[Format].BlockSizeX > 1;
}

}  // namespace TensorFlow
