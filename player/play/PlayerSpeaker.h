#pragma once

#include <memory>
#include <vector>

#include "Core/Platform/System.h"
#include "Core/Scripts/Script.h"
#include "Core/Scripts/Speaker.h"
#include "play/DriverPipes.h"

namespace tfue::player {

/// Stands where the speaker component and the audio device do. It reports what it has played as a Recording.
class PlayerSpeaker {
 public:
  /// Unless it plays in real time, it takes each sound whole, and has no events.
  PlayerSpeaker(Script& script, DriverPipes& pipes, std::uint64_t component, bool isRealTime, bool records);
  ~PlayerSpeaker() { reportRecording(); }

  /// Call once a frame.
  void play();

  bool isSpeaking() const { return speaker_->isSpeaking(); }

 private:
  void render(std::size_t samples);
  void report(const SpeakerEvent& event);
  void reportRecording();

  const std::shared_ptr<Speaker> speaker_ = std::make_shared<Speaker>();
  DriverPipes& pipes_;
  const std::uint64_t component_;
  const bool isRealTime_, records_;
  const Clock::time_point start_ = Clock::now();
  std::size_t samplesPlayed_ = 0;
  std::vector<float> block_, recording_;
  std::size_t silence_ = 0;  // Since the recording's last sound. It is kept only if more sound follows.
};

}  // namespace tfue::player
