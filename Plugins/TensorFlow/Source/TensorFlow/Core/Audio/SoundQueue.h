#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "Core/Audio/Resampler.h"
#include "Core/Platform/Mutex.h"
#include "Core/Values/Result.h"

namespace tfue {

/// Sounds of any rate, played one after another without a gap, as mono at 48 kHz. Any thread may call it.
/// Only `render` resamples, and no other call waits for that.
class SoundQueue {
 public:
  static constexpr int kSampleRate = 48000;
  static constexpr double kMostSeconds = 600;

  /// Copies interleaved frames. NaN and infinity become silence. `source` is a number of the caller's, for `remove`.
  /// Fails on an impossible format, or if more than `kMostSeconds` would be waiting.
  Status add(std::span<const float> samples, int sampleRate, int channels, std::uint64_t source);

  /// Drops one source's sounds, or else all. One that is playing fades out within 5 ms. False if there were none.
  bool remove(std::optional<std::uint64_t> source = std::nullopt);

  /// Fills `out`, and gives how much of it is sound. The rest is silence.
  /// A caller that runs ahead of time sets `awaitsMore`. The last 2 ms are then kept, to be joined to the next sound.
  std::size_t render(std::span<float> out, bool awaitsMore = false);

  /// Whether all that was added has been rendered or removed.
  bool isEmpty() const;

  /// The loudness of the last 30 ms that were rendered: 0 for silence, and 1 for a full-scale tone.
  float level() const { return level_; }

 private:
  struct Sound {
    std::vector<float> samples;
    int sampleRate = 0;
    std::uint64_t source = 0;
    std::size_t taken = 0;

    double secondsLeft() const { return static_cast<double>(samples.size() - taken) / sampleRate; }
  };

  std::optional<Sound> takePiece();
  bool prepareMore(bool awaitsMore);
  void fadeOut();
  void measure(std::span<const float> out);

  mutable Mutex mutex_;
  std::deque<Sound> sounds_;
  double seconds_ = 0;
  std::optional<std::uint64_t> playing_;  ///< The source of the last piece taken, until all of that has been rendered.
  bool mustFade_ = false;

  Mutex renderMutex_;  // For the rest. It is taken before the other.
  std::optional<Resampler> resampler_;
  int resampledRate_ = 0;
  std::vector<float> ready_;
  float lastSample_ = 0, meanSquare_ = 0;
  std::atomic<float> level_ = 0;
};

}  // namespace tfue
