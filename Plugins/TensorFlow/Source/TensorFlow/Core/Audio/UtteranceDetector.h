#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "Core/Audio/SpeechMeter.h"
#include "Core/Values/Result.h"

namespace tfue {

struct UtteranceOptions {
  double holdSeconds = 0.6;    ///< A pause this long ends an utterance.
  double longestSeconds = 30;  ///< Longer speech is split at a quiet moment.
};

/// Fails, naming the limit, unless the hold is 0.1 to 10 s and the longest utterance 2 to 600 s.
Status validate(const UtteranceOptions& options);

struct SpeechEvent {
  enum class Kind {
    Started,
    Split,  ///< An utterance has reached the longest length, and the speech goes on.
    Ended,
  };

  Kind kind = Kind::Started;
  std::vector<float> samples;  ///< The utterance, unless speech has only started.
};

/// Finds stretches of speech in a stream of finite mono samples at 16 kHz. Use it from one thread.
///
/// Speech starts with a syllable: a sound with a pitch that rises above the room's noise and falls again. Noise has no
/// pitch and a hum does not fall, so neither starts it, however loud. The noise is the quietest moment of the last
/// two seconds, so no level has to be set.
class UtteranceDetector {
 public:
  static constexpr int kSampleRate = SpeechMeter::kSampleRate;

  /// The options must be valid.
  explicit UtteranceDetector(const UtteranceOptions& options);

  /// Appends the events that these samples complete. They are the same however the stream is divided.
  void push(std::span<const float> samples, std::vector<SpeechEvent>& events);

  /// Ends the stream, and with it any speech. Nothing may be pushed afterwards.
  void finish(std::vector<SpeechEvent>& events);

 private:
  using FrameIndex = std::int64_t;

  struct Frame : SpeechFeatures {
    bool isAboveNoise = false;  ///< In the lower band, and of the noise that came before it.
  };

  void measureNextFrame();
  std::optional<FrameIndex> findSyllable() const;
  bool isVowel(FrameIndex from) const;
  void start(FrameIndex syllable);
  void follow(std::vector<SpeechEvent>& events);
  void end(std::vector<SpeechEvent>& events);
  void notePeak(const Frame& frame);
  bool isAudible(const Frame& frame) const;
  FrameIndex quietestRecentFrame() const;
  std::vector<float> takeUntil(FrameIndex frame);

  FrameIndex oldest() const { return now_ - static_cast<FrameIndex>(history_.size()); }
  const Frame& frameAt(FrameIndex index) const { return history_[static_cast<std::size_t>(index - oldest())]; }

  const FrameIndex hold_, longest_;
  SpeechMeter meter_;
  std::deque<Frame> history_;   ///< The last two seconds.
  std::vector<float> samples_;  ///< From frame `first_` on: the utterance, or else what might come to start one.
  FrameIndex first_ = 0;
  FrameIndex now_ = 0;  ///< The next frame to measure.
  FrameIndex lastAudible_ = 0, lastVoiced_ = 0;
  SpeechFeatures noise_, peak_;
  bool isSpeaking_ = false;
};

}  // namespace tfue
