#include "Core/Audio/UtteranceDetector.h"

#include <algorithm>
#include <cmath>

#include "Core/Values/Floats.h"

namespace tfue {
namespace {

// In frames of 10 ms.
constexpr std::int64_t kNoiseFrames = 200;
constexpr std::int64_t kMeterLag = 2;  // A sound stays in the meter's window this long, and fills it after as long.
constexpr std::int64_t kSyllableFrames = 50;
constexpr std::int64_t kShortestVowel = 5, kLongVowel = 8;
constexpr std::int64_t kPauseWithinWords = 40;  // In noise, a run of consonants seems to be a pause too.
constexpr std::int64_t kLongestUnvoiced = 50;
constexpr std::int64_t kLongestOnset = 80;
constexpr std::int64_t kLeadIn = 30;
constexpr std::int64_t kLeadOut = 30;

// The periodicity of noise seldom passes 0.57 in one frame. Its mean over several frames keeps nearer to 0.3.
constexpr float kVoicedPeriodicity = 0.6f;
constexpr float kNoisePeriodicity = 0.3f, kNoiseScatter = 0.4f;

// Powers, and their ratios.
constexpr float kQuietestSpeech = 1e-8f;    // -80 dB
constexpr float kAboveNoise = 6.3f;         // 8 dB
constexpr float kSyllableFall = 4;          // 6 dB
constexpr float kUnclearSyllableFall = 10;  // 10 dB
constexpr float kWithinVowel = 10;          // 10 dB
constexpr float kBelowPeak = 3e-4f;         // -35 dB: echoes and breath after a loud voice are no longer speech.

std::int64_t framesIn(double seconds) {
  return std::llround(seconds * SpeechMeter::kSampleRate / SpeechMeter::kFrameSize);
}

std::size_t samplesInFrames(std::int64_t frames) {
  return static_cast<std::size_t>(frames) * SpeechMeter::kFrameSize;
}

}  // namespace

Status validate(const UtteranceOptions& options) {
  const auto isWithin = [](double value, double least, double most) {
    return isFinite(value) && value >= least && value <= most;
  };
  if (!isWithin(options.holdSeconds, 0.1, 10)) return Failure{"The hold after speech must be 0.1 to 10 seconds."};
  if (!isWithin(options.longestSeconds, 2, 600)) return Failure{"The longest utterance must be 2 to 600 seconds."};
  return Done{};
}

UtteranceDetector::UtteranceDetector(const UtteranceOptions& options)
    : hold_(framesIn(options.holdSeconds)), longest_(framesIn(options.longestSeconds)) {}

void UtteranceDetector::push(std::span<const float> samples, std::vector<SpeechEvent>& events) {
  while (!samples.empty()) {
    const std::size_t missing = samplesInFrames(now_ + 1 - first_) - samples_.size();
    const std::span<const float> next = samples.first(std::min(missing, samples.size()));
    samples_.insert(samples_.end(), next.begin(), next.end());
    samples = samples.subspan(next.size());
    if (next.size() < missing) return;

    measureNextFrame();
    if (isSpeaking_) {
      follow(events);
    } else if (const std::optional<FrameIndex> syllable = findSyllable()) {
      start(*syllable);
      events.push_back({SpeechEvent::Kind::Started});
    } else if (now_ - first_ >= 2 * kNoiseFrames) {
      takeUntil(now_ - kNoiseFrames);
    }
  }
}

void UtteranceDetector::finish(std::vector<SpeechEvent>& events) {
  if (!isSpeaking_) return;
  const bool isCutShort = lastAudible_ + kLeadOut > now_;
  end(events);
  std::vector<float>& utterance = events.back().samples;
  if (isCutShort) utterance.insert(utterance.end(), samples_.begin(), samples_.end());  // Less than a frame.
}

void UtteranceDetector::measureNextFrame() {
  Frame frame{meter_.measure(std::span<const float>(samples_).last<SpeechMeter::kFrameSize>())};
  noise_ = frame;
  for (FrameIndex index = std::max(oldest(), kMeterLag); index < now_; ++index) {
    noise_.vowelPower = std::min(noise_.vowelPower, frameAt(index).vowelPower);
    noise_.consonantPower = std::min(noise_.consonantPower, frameAt(index).consonantPower);
  }
  // A stream may begin in mid-syllable, before any of the room has been heard.
  const float noiseBefore = now_ < kSyllableFrames ? 0 : noise_.vowelPower;
  frame.isAboveNoise = frame.vowelPower > std::max(noiseBefore * kAboveNoise, kQuietestSpeech);
  history_.push_back(frame);
  ++now_;
  if (std::ssize(history_) > kNoiseFrames) history_.pop_front();
}

/// The first frame of a syllable that has just fallen away.
std::optional<UtteranceDetector::FrameIndex> UtteranceDetector::findSyllable() const {
  for (FrameIndex from = std::max({now_ - kSyllableFrames, first_, lastVoiced_}); from + kShortestVowel < now_;
       ++from) {
    if (isVowel(from)) return from;
  }
  return std::nullopt;
}

/// A click may seem to have a pitch, but does not keep up its level as a vowel does.
bool UtteranceDetector::isVowel(FrameIndex from) const {
  float loudest = 0, quietest = frameAt(from).vowelPower, periodicitySum = 0;
  for (FrameIndex length = 1; length <= kLongVowel && from + length < now_; ++length) {
    const Frame& frame = frameAt(from + length - 1);
    loudest = std::max(loudest, frame.vowelPower);
    quietest = std::min(quietest, frame.vowelPower);
    if (!frame.isAboveNoise || loudest > quietest * kWithinVowel) return false;
    periodicitySum += frame.periodicity;
    const float frames = static_cast<float>(length), periodicity = periodicitySum / frames;
    const float least =
        length == kShortestVowel ? kVoicedPeriodicity : kNoisePeriodicity + kNoiseScatter / std::sqrt(frames);
    // A rumble wavers, and now and then comes near a pitch. So a vowel whose pitch is unclear must fall further.
    const float fall = periodicity >= kVoicedPeriodicity ? kSyllableFall : kUnclearSyllableFall;
    if (length >= kShortestVowel && periodicity >= least && history_.back().vowelPower * fall <= quietest) return true;
  }
  return false;
}

/// Goes back over the sounds that led up to the syllable, such as a consonant or a weak first word.
void UtteranceDetector::start(FrameIndex syllable) {
  peak_ = {};
  for (FrameIndex index = syllable; index < now_; ++index) notePeak(frameAt(index));
  FrameIndex onset = syllable;
  const FrameIndex limit = std::max(syllable - kLongestOnset, first_);
  for (FrameIndex index = syllable; index >= std::max(limit, onset - kPauseWithinWords); --index) {
    if (isAudible(frameAt(index))) onset = index;
  }
  takeUntil(std::max(onset - kLeadIn, first_));
  lastAudible_ = lastVoiced_ = now_;
  isSpeaking_ = true;
}

void UtteranceDetector::follow(std::vector<SpeechEvent>& events) {
  const Frame& frame = history_.back();
  notePeak(frame);
  if (frame.periodicity > kVoicedPeriodicity && frame.isAboveNoise && isAudible(frame)) lastVoiced_ = now_;
  // Typing, or a fan that has just started, must not hold an utterance open.
  if (isAudible(frame) && now_ - lastVoiced_ <= kLongestUnvoiced) lastAudible_ = now_;
  // The pause began within the oldest frame of the meter's window.
  if (now_ - (lastAudible_ - kMeterLag - 1) >= hold_) return end(events);
  if (now_ - first_ < longest_) return;

  if (now_ - lastAudible_ >= kLeadOut) return end(events);
  events.push_back({SpeechEvent::Kind::Split, takeUntil(quietestRecentFrame())});
}

void UtteranceDetector::end(std::vector<SpeechEvent>& events) {
  events.push_back({SpeechEvent::Kind::Ended, takeUntil(std::min(lastAudible_ + kLeadOut, now_))});
  isSpeaking_ = false;
}

void UtteranceDetector::notePeak(const Frame& frame) {
  peak_.vowelPower = std::max(peak_.vowelPower, frame.vowelPower);
  peak_.consonantPower = std::max(peak_.consonantPower, frame.consonantPower);
}

bool UtteranceDetector::isAudible(const Frame& frame) const {
  const auto standsOut = [&](float SpeechFeatures::* band) {
    return frame.*band > std::max({noise_.*band * kAboveNoise, peak_.*band * kBelowPeak, kQuietestSpeech});
  };
  return standsOut(&SpeechFeatures::vowelPower) || standsOut(&SpeechFeatures::consonantPower);
}

/// Of those that some speech follows, so that a split never leaves only silence.
UtteranceDetector::FrameIndex UtteranceDetector::quietestRecentFrame() const {
  const auto power = [this](FrameIndex index) { return frameAt(index).vowelPower + frameAt(index).consonantPower; };
  FrameIndex quietest = std::max(oldest(), now_ - longest_ / 2);
  for (FrameIndex index = quietest; index < lastVoiced_ - kShortestVowel; ++index) {
    if (power(index) <= power(quietest)) quietest = index;
  }
  return quietest;
}

std::vector<float> UtteranceDetector::takeUntil(FrameIndex frame) {
  const auto last = samples_.begin() + static_cast<std::ptrdiff_t>(samplesInFrames(frame - first_));
  std::vector<float> taken(samples_.begin(), last);
  samples_.erase(samples_.begin(), last);
  first_ = frame;
  return taken;
}

}  // namespace tfue
