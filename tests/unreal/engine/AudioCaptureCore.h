#pragma once

// Evidence: Llama-Unreal, RuntimeAudioImporter, and Epic's page on the module.

#include "CoreMinimal.h"

namespace Audio {

struct FAudioCaptureDeviceParams {};
using FOnAudioCaptureFunction = TFunction<void(const void*, int32, int32, int32, double, bool)>;

class FAudioCapture {
 public:
  bool OpenAudioCaptureStream(const FAudioCaptureDeviceParams&, FOnAudioCaptureFunction InCallback, uint32) {
    Callback = InCallback;
    return bStandInConnected;
  }
  bool StartStream() { return StandInSpeak = Callback, true; }
  bool StopStream() { return StandInSpeak = nullptr, true; }
  bool CloseStream() { return true; }

  static inline bool bStandInConnected = true;
  static inline FOnAudioCaptureFunction StandInSpeak;  ///< Set while a stream runs.

 private:
  FOnAudioCaptureFunction Callback;
};

}  // namespace Audio
