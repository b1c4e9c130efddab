#pragma once

// Evidence: Tempo, CARLA.

#include "RHIResources.h"

enum class ERHIAccess { Unknown, CopySrc, SRVMask };

struct FRHITransitionInfo {
  FRHITransitionInfo(FRHITexture*, ERHIAccess, ERHIAccess) {}
};

class FRHICommandList {
 public:
  void Transition(const FRHITransitionInfo&) {}
};
class FRHICommandListImmediate : public FRHICommandList {};
