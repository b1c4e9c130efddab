#pragma once

#include <deque>
#include <optional>

#include "Core/Audio/AudioCapture.h"
#include "Core/Audio/Wav.h"
#include "Core/Platform/System.h"

namespace tfue::player {

/// Stands where a microphone does. Each WAV file is one capture, and they are heard in order.
class PlayerMicrophone {
 public:
  PlayerMicrophone(const UtteranceOptions& options, bool isRealTime)
      : options_{.utterances = options}, isRealTime_(isRealTime) {}

  Status add(std::span<const std::byte> file);

  /// Gives what has been heard since the last call: the next two seconds, unless the files play in real time.
  std::deque<CaptureEvent> poll();

  bool isCapturing() const { return !files_.empty(); }

 private:
  const CaptureOptions options_;
  const bool isRealTime_;
  std::deque<Pcm> files_;
  std::optional<AudioCapture> capture_;
  Clock::time_point start_;
  std::size_t framesHeard_ = 0;
};

}  // namespace tfue::player
