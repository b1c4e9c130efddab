#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "Core/Images/ImageTensor.h"
#include "Core/Platform/Mutex.h"
#include "CoreMinimal.h"
#include "PixelFormat.h"

class FRHICommandListImmediate;
class FRHIGPUTextureReadback;
class FRHITexture;
class UTextureRenderTarget2D;

/// Reads a render target without waiting for the GPU: each picture arrives a few frames after it was asked for.
class FTensorFlowCameraStream {
 public:
  explicit FTensorFlowCameraStream(const tfue::ImageTensorOptions& InOptions) : Options(InOptions) {}

  /// Once a frame, on the game thread. Asks for a picture, and returns the newest that has arrived, if any.
  static std::optional<tfue::Result<tfue::Tensor>> Advance(const TSharedPtr<FTensorFlowCameraStream>& Self,
                                                           UTextureRenderTarget2D* Target);

 private:
  struct FCopy {
    std::shared_ptr<FRHIGPUTextureReadback> Readback;
    EPixelFormat Format = PF_Unknown;
    int32 Width = 0;
    int32 Height = 0;
  };

  // On the render thread.
  void Collect();
  void Request(FRHICommandListImmediate& Commands, FRHITexture* Texture);
  tfue::Result<tfue::Tensor> Convert(const FCopy& Copy) const;
  std::deque<FCopy> InFlight;
  std::deque<FCopy> Spare;

  const tfue::ImageTensorOptions Options;
  tfue::Mutex Mutex;
  std::optional<tfue::Result<tfue::Tensor>> Newest;
};
