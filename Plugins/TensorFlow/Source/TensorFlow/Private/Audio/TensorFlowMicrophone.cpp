#include "Audio/TensorFlowMicrophone.h"

#include "TensorFlowCoreTypes.h"

TArray<FString> FTensorFlowMicrophone::GetDeviceNames() {
  Audio::FAudioCapture Lister;
  TArray<Audio::FCaptureDeviceInfo> Devices;
  Lister.GetCaptureDevicesAvailable(Devices);
  TArray<FString> Names;
  for (const Audio::FCaptureDeviceInfo& Each : Devices) Names.Add(Each.DeviceName);
  return Names;
}

tfue::Status FTensorFlowMicrophone::Start(const FString& DeviceName, const tfue::CaptureOptions& Options) {
  if (const tfue::Status Valid = tfue::validate(Options); !Valid) return Valid;
  Audio::FAudioCaptureDeviceParams Parameters;
  if (!DeviceName.IsEmpty()) {
    const tfue::Result<int> Index =
        tfue::findMicrophone(TensorFlow::ToUtf8(DeviceName), TensorFlow::ToUtf8(GetDeviceNames()));
    if (!Index) return Index.failure();
    Parameters.DeviceIndex = *Index;
  }
  const auto Shared = std::make_shared<tfue::AudioCapture>(Options);
  // This runs on the device's thread. A block of an impossible format holds nothing to keep.
  const auto OnBlock = [Shared](const void* Samples, int32 Frames, int32 Channels, int32 SampleRate, double, bool) {
    if (!Samples || Frames <= 0 || Channels <= 0) return;
    const std::span<const float> Block(static_cast<const float*>(Samples), static_cast<std::size_t>(Frames * Channels));
    static_cast<void>(Shared->push(Block, SampleRate, Channels));
  };

  auto Opened = std::make_unique<Audio::FAudioCapture>();
  if (!Opened->OpenAudioCaptureStream(Parameters, OnBlock, 1024)) {
    return tfue::Failure{"No microphone could be opened. Connect one, and let this program use it."};
  }
  if (!Opened->StartStream()) {
    Opened->CloseStream();
    return tfue::Failure{"The microphone did not start. Another program may have it."};
  }
  Device = std::move(Opened);
  Capture = Shared;
  return tfue::Done{};
}

void FTensorFlowMicrophone::Stop() {
  if (!Device) return;
  Device->StopStream();
  Device->CloseStream();
  Device.reset();
  Capture->finish(Queue);
  Capture.reset();
}

std::optional<tfue::CaptureEvent> FTensorFlowMicrophone::Next() {
  if (Capture) Capture->poll(Queue);
  if (Queue.empty()) return std::nullopt;
  tfue::CaptureEvent Oldest = std::move(Queue.front());
  Queue.pop_front();
  return Oldest;
}
