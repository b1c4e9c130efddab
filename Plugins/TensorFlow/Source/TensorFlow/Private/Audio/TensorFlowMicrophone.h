#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "AudioCaptureCore.h"
#include "Core/Audio/AudioCapture.h"
#include "CoreMinimal.h"

/// A capture device, as a queue of what it has heard. Game thread only.
class FTensorFlowMicrophone {
 public:
  static TArray<FString> GetDeviceNames();

  /// An empty name is the system's default device.
  tfue::Status Start(const FString& DeviceName, const tfue::CaptureOptions& Options);
  void Stop();
  bool IsCapturing() const { return Device != nullptr; }

  /// The oldest event that has not been taken, even of a capture that has stopped.
  std::optional<tfue::CaptureEvent> Next();

 private:
  std::unique_ptr<Audio::FAudioCapture> Device;
  std::shared_ptr<tfue::AudioCapture> Capture;
  std::deque<tfue::CaptureEvent> Queue;
};
