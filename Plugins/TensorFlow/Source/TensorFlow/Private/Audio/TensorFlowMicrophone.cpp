#include "Audio/TensorFlowMicrophone.h"

tfue::Status FTensorFlowMicrophone::Start(const tfue::AudioFormat& InFormat, double ChunkSeconds) {
  if (const tfue::Status Valid = tfue::validate(InFormat); !Valid) return Valid;
  const auto Shared = std::make_shared<tfue::AudioChunker>(InFormat, ChunkSeconds);
  // This runs on the device's thread. A block of an impossible format holds nothing to keep.
  const auto OnBlock = [Shared](const void* Samples, int32 Frames, int32 Channels, int32 SampleRate, double, bool) {
    if (!Samples || Frames <= 0 || Channels <= 0) return;
    const std::span<const float> Block(static_cast<const float*>(Samples), static_cast<std::size_t>(Frames * Channels));
    static_cast<void>(Shared->push(Block, SampleRate, Channels));
  };

  auto Opened = std::make_unique<Audio::FAudioCapture>();
  if (!Opened->OpenAudioCaptureStream(Audio::FAudioCaptureDeviceParams(), OnBlock, 1024)) {
    return tfue::Failure{"No microphone could be opened. Connect one, and let this program use it."};
  }
  if (!Opened->StartStream()) {
    Opened->CloseStream();
    return tfue::Failure{"The microphone did not start. Another program may have it."};
  }
  Format = InFormat;
  Device = std::move(Opened);
  Chunker = Shared;
  return tfue::Done{};
}

void FTensorFlowMicrophone::Stop() {
  if (!Device) return;
  Device->StopStream();
  Device->CloseStream();
  Device.reset();
  Gather();
  const std::size_t WholeChunks = Queue.size();
  Chunker->finish();
  Gather();
  Chunker.reset();
  if (Queue.size() == WholeChunks) Queue.push_back({{Format}});
  Queue.back().bIsLast = true;
}

std::optional<FTensorFlowMicrophone::FHeard> FTensorFlowMicrophone::Next() {
  if (Chunker) Gather();
  if (Queue.empty()) return std::nullopt;
  FHeard Oldest = std::move(Queue.front());
  Queue.pop_front();
  return Oldest;
}

void FTensorFlowMicrophone::Gather() {
  for (tfue::AudioChunk& Chunk : Chunker->take()) Queue.push_back({std::move(Chunk)});
}
