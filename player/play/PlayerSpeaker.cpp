#include "play/PlayerSpeaker.h"

#include <algorithm>
#include <utility>

namespace tfue::player {
namespace {

constexpr std::size_t kAllThatWaits = SIZE_MAX;
constexpr std::size_t kLongestBlock = Speaker::kSampleRate / 10;
constexpr std::size_t kLongestRecording = 600 * Speaker::kSampleRate;

}  // namespace

PlayerSpeaker::PlayerSpeaker(Script& script, DriverPipes& pipes, std::uint64_t component, bool isRealTime, bool records)
    : pipes_(pipes), component_(component), isRealTime_(isRealTime), records_(records) {
  script.setSpeaker(speaker_);
}

void PlayerSpeaker::play() {
  const auto due = static_cast<std::size_t>(Seconds(Clock::now() - start_).count() * Speaker::kSampleRate);
  const std::size_t elapsed = due - std::exchange(samplesPlayed_, due);
  speaker_->tick(0);  // First to learn which calls have ended, and then to finish.
  // After a stop, only its short fade is left.
  if (isSpeaking() || !recording_.empty()) render(isRealTime_ && isSpeaking() ? elapsed : kAllThatWaits);
  speaker_->tick(0);
  while (const std::optional<SpeakerEvent> event = speaker_->nextEvent()) report(*event);
}

void PlayerSpeaker::render(std::size_t samples) {
  const bool endsWithSound = samples == kAllThatWaits;
  while (samples > 0) {
    block_.resize(std::min(samples, kLongestBlock));
    const std::size_t sounding = speaker_->render(block_, !isRealTime_ && speaker_->hasSpeakingCalls());
    if (records_ && sounding > 0) {
      if (recording_.size() + silence_ >= kLongestRecording) reportRecording();
      if (!recording_.empty()) recording_.resize(recording_.size() + silence_);
      recording_.insert(recording_.end(), block_.data(), block_.data() + sounding);
      silence_ = 0;
    }
    if (endsWithSound && sounding < block_.size()) return;
    silence_ += block_.size() - sounding;
    samples -= block_.size();
  }
}

void PlayerSpeaker::report(const SpeakerEvent& event) {
  using Kind = SpeakerEvent::Kind;
  if (event.kind == Kind::Error) {
    // With --out alone, nobody asked for a speaker, and the sound has been saved by itself.
    return pipes_.report(isRealTime_ ? "OnError" : "Log", component_, {.name = "warning", .text = event.error});
  }
  if (event.kind == Kind::Started) {
    if (isRealTime_) pipes_.report("OnSpeakingStarted", component_, {});
    return;
  }
  const char* wasInterrupted = event.kind == Kind::Interrupted ? "true" : "false";
  if (isRealTime_) pipes_.report("OnSpeakingFinished", component_, {.text = wasInterrupted});
  reportRecording();
}

void PlayerSpeaker::reportRecording() {
  if (recording_.empty()) return;
  const SharedTensor samples{{ElementType::Float32, {std::ssize(recording_)}, std::as_bytes(std::span(recording_))}};
  pipes_.report("Recording", component_, {.name = std::to_string(Speaker::kSampleRate), .tensor = samples});
  recording_.clear();
}

}  // namespace tfue::player
