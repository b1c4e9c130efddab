#pragma once

#include "CoreMinimal.h"

// Evidence: Epic's page on FRenderTarget::ReadFloat16Pixels.
class FFloat16Color {
  [[maybe_unused]] uint16 Bits[4];
};
