#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <optional>
#include <set>

#include "Core/Audio/SoundQueue.h"
#include "Core/Scripts/ScriptEvent.h"

namespace tfue {

struct SpeakerEvent {
  enum class Kind { Started, Finished, Interrupted, Error };

  Kind kind = Kind::Started;
  std::string error;
};

/// Plays the sounds in a script's results, partial results and events. `Script::setSpeaker` connects the two.
///
/// It speaks from the first sound until none waits and every call that gave one has ended, so a pause while the next
/// sentence is made does not finish it. Game thread only, but for `render`.
class Speaker {
 public:
  static constexpr int kSampleRate = SoundQueue::kSampleRate;

  /// Plays a sound of the game's own, after those that wait. A failure is an Error event.
  void play(std::span<const float> samples, int sampleRate, int channels, CallId call = 0);

  /// Drops what waits. The calls that were speaking go on, but no more of their sounds are played.
  void stop();

  /// Call it once a frame. If no device has rendered for half a second, it lets the sound pass unheard.
  void tick(double deltaSeconds);

  /// The oldest event that has not been taken. Each Started is followed by one Finished or Interrupted.
  std::optional<SpeakerEvent> nextEvent();

  bool isSpeaking() const { return isSpeaking_; }
  bool hasSpeakingCalls() const { return !speakingCalls_.empty(); }
  float level() const { return isSpeaking_ ? queue_.level() : 0; }

  /// For the audio device, on any thread: see `SoundQueue::render`.
  std::size_t render(std::span<float> out, bool awaitsMore = false);

 private:
  friend class Script;

  void connect(std::function<bool(CallId)> isPending);
  void onScriptEvent(const ScriptEvent& event);
  void onCancel(CallId call);
  void finish(SpeakerEvent::Kind kind);

  SoundQueue queue_;
  std::function<bool(CallId)> isPending_;
  std::set<CallId> speakingCalls_, stoppedCalls_;
  std::deque<SpeakerEvent> events_;
  bool isSpeaking_ = false;
  std::atomic<bool> wasRendered_ = false;
  double secondsUnrendered_ = 0;
};

}  // namespace tfue
