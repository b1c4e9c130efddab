#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "AudioCaptureCore.h"
#include "Core/Audio/AudioChunker.h"
#include "CoreMinimal.h"

/// The default capture device, as a queue of chunks. Game thread only.
class FTensorFlowMicrophone {
 public:
  struct FHeard {
    tfue::AudioChunk Chunk;
    bool bIsLast = false;  ///< Of a capture. Only that one can be empty.
  };

  tfue::Status Start(const tfue::AudioFormat& InFormat, double ChunkSeconds);
  void Stop();
  bool IsCapturing() const { return Device != nullptr; }

  /// The oldest chunk that has not been taken, even of a capture that has stopped.
  std::optional<FHeard> Next();

 private:
  void Gather();

  tfue::AudioFormat Format;
  std::unique_ptr<Audio::FAudioCapture> Device;
  std::shared_ptr<tfue::AudioChunker> Chunker;
  std::deque<FHeard> Queue;
};
