#pragma once

#include <optional>

#include "Core/Audio/Pcm.h"
#include "Core/Audio/Resampler.h"
#include "Core/Platform/Mutex.h"
#include "Core/Values/Tensor.h"

namespace tfue {

struct AudioChunk {
  AudioFormat format;
  std::vector<float> samples;  ///< Interleaved, -1 to 1.

  /// What `onAudioInput` gets: [frames] for one channel, else [frames, channels].
  TensorView view() const;
};

/// Turns what a microphone or a file gives into chunks of one format. Any thread may call it.
class AudioChunker {
 public:
  static constexpr double kDefaultSeconds = 0.5;

  /// The format must be valid. A chunk lasts from 0.01 to 60 s; other lengths are brought into that range.
  explicit AudioChunker(const AudioFormat& format, double chunkSeconds = kDefaultSeconds);

  /// Takes interleaved frames, whose channels it mixes as `remix` does, unless two would cancel.
  /// Fails on a rate or a channel count that no AudioFormat could have.
  Status push(std::span<const float> samples, int sampleRate, int channels);

  /// Ends the stream: what is left becomes a last, shorter chunk.
  void finish();

  /// The chunks that are complete, oldest first.
  std::vector<AudioChunk> take();

 private:
  std::vector<float> alignPolarity(std::span<const float> stereo);

  const AudioFormat format_;
  const std::size_t chunkSize_;  ///< In samples.
  Mutex mutex_;
  std::optional<Resampler> resampler_;
  int sourceRate_ = 0;
  double sumEnergy_ = 0, differenceEnergy_ = 0;  ///< Of a stereo source's two channels.
  std::vector<float> ready_;
  bool isFinished_ = false;
};

}  // namespace tfue
