#include "Core/Scripts/Speaker.h"

#include <algorithm>
#include <utility>

#include "Core/Scripts/Attachments.h"

namespace tfue {
namespace {

constexpr double kSecondsWithoutDevice = 0.5;

}  // namespace

void Speaker::play(std::span<const float> samples, int sampleRate, int channels, CallId call) {
  if (const Status added = queue_.add(samples, sampleRate, channels, call); !added) {
    return events_.push_back({SpeakerEvent::Kind::Error, added.failure().message});
  }
  if (call != 0) speakingCalls_.insert(call);
  if (!std::exchange(isSpeaking_, true)) events_.push_back({SpeakerEvent::Kind::Started});
}

void Speaker::stop() {
  queue_.remove();
  stoppedCalls_.insert(speakingCalls_.begin(), speakingCalls_.end());
  speakingCalls_.clear();
  finish(SpeakerEvent::Kind::Interrupted);
}

void Speaker::tick(double deltaSeconds) {
  const bool wasRendered = wasRendered_.exchange(false);
  secondsUnrendered_ = isSpeaking_ && !wasRendered ? secondsUnrendered_ + deltaSeconds : 0;
  // The first frame past the limit may be a hitch, in which the device had no time to start.
  if (secondsUnrendered_ - deltaSeconds > kSecondsWithoutDevice) {
    std::vector<float> unheard(static_cast<std::size_t>(std::clamp(deltaSeconds, 0.0, 1.0) * kSampleRate));
    queue_.render(unheard);
  }
  const auto hasEnded = [this](CallId call) { return !isPending_(call); };
  std::erase_if(speakingCalls_, hasEnded);
  std::erase_if(stoppedCalls_, hasEnded);
  if (isSpeaking_ && speakingCalls_.empty() && queue_.isEmpty()) finish(SpeakerEvent::Kind::Finished);
}

std::optional<SpeakerEvent> Speaker::nextEvent() {
  if (events_.empty()) return std::nullopt;
  SpeakerEvent oldest = std::move(events_.front());
  events_.pop_front();
  return oldest;
}

std::size_t Speaker::render(std::span<float> out, bool awaitsMore) {
  wasRendered_ = true;
  return queue_.render(out, awaitsMore);
}

/// Another script numbers its calls afresh.
void Speaker::connect(std::function<bool(CallId)> isPending) {
  if (isPending_) stop();
  stoppedCalls_.clear();
  isPending_ = std::move(isPending);
}

void Speaker::onScriptEvent(const ScriptEvent& event) {
  if (event.attachments.empty() || stoppedCalls_.contains(event.call)) return;
  Attachments attachments(event.text, event.attachments);
  for (const Attachment& each : attachments.list()) {
    if (each.kind != AttachmentKind::Sound) continue;
    // Copied, as a sound that follows other binary values may not be aligned.
    std::vector<float> samples(each.tensor.bytes.size() / sizeof(float));
    toFloats(each.tensor.view(), samples);
    const auto channels = static_cast<int>(std::min<std::int64_t>(each.tensor.shape[1], INT32_MAX));
    play(samples, static_cast<int>(each.sampleRate), channels, event.call);
  }
}

void Speaker::onCancel(CallId call) {
  if (speakingCalls_.erase(call) == 0) return;
  queue_.remove(call);
  if (speakingCalls_.empty() && queue_.isEmpty()) finish(SpeakerEvent::Kind::Interrupted);
}

void Speaker::finish(SpeakerEvent::Kind kind) {
  if (std::exchange(isSpeaking_, false)) events_.push_back({kind});
}

}  // namespace tfue
