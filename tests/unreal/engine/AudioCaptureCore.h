#pragma once

// Evidence: Llama-Unreal, RuntimeAudioImporter, RuntimeSpeechRecognizer, Inworld's SDK, and Epic's page on the module.

#include "CoreMinimal.h"

namespace Audio {

struct FAudioCaptureDeviceParams {
  int32 DeviceIndex = -1;
};
struct FCaptureDeviceInfo {
  FString DeviceName;
};
using FOnAudioCaptureFunction = TFunction<void(const void*, int32, int32, int32, double, bool)>;

class FAudioCapture {
 public:
  int32 GetCaptureDevicesAvailable(TArray<FCaptureDeviceInfo>& Devices) {
    Devices = {{TEXT("Webcam")}, {TEXT("Headset")}};
    return Devices.Num();
  }
  bool OpenAudioCaptureStream(const FAudioCaptureDeviceParams& Parameters, FOnAudioCaptureFunction InCallback, uint32) {
    StandInDevice = Parameters.DeviceIndex;
    Callback = InCallback;
    return bStandInConnected;
  }
  bool StartStream() { return StandInSpeak = Callback, true; }
  bool StopStream() { return StandInSpeak = nullptr, true; }
  bool CloseStream() { return true; }

  static inline int32 StandInDevice = -1;
  static inline bool bStandInConnected = true;
  static inline FOnAudioCaptureFunction StandInSpeak;  ///< Set while a stream runs.

 private:
  FOnAudioCaptureFunction Callback;
};

}  // namespace Audio
