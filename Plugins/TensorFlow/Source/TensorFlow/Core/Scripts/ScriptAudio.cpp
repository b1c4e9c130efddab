#include "Core/Audio/AudioCapture.h"
#include "Core/Scripts/Script.h"
#include "Core/Scripts/Speaker.h"

namespace tfue {
namespace {

constexpr std::uint8_t kFromMicrophone = 8;

TensorView viewOfMono(std::span<const float> samples) {
  return {ElementType::Float32, {std::ssize(samples)}, std::as_bytes(samples)};
}

}  // namespace

CallId Script::sendAudio(const TensorRecipe& samples, std::uint32_t sampleRate) {
  return submit({.kind = FrameKind::AudioInput, .text = std::to_string(sampleRate)}, {&samples, 1});
}

CallId Script::sendUtterance(std::span<const float> samples, int sampleRate) {
  if (const Status valid = validate(AudioFormat{sampleRate}); !valid) return failCall(valid.failure().message);
  const TensorRecipe tensor = viewOfMono(samples);
  return finishIfBlocking(submit({.kind = FrameKind::Utterance, .text = std::to_string(sampleRate)}, {&tensor, 1}));
}

CallId Script::hear(const AudioChunk& chunk) {
  const TensorRecipe tensor = chunk.view();
  const std::string rate = std::to_string(chunk.format.sampleRate);
  return submit({.kind = FrameKind::AudioInput, .flags = kFromMicrophone, .text = rate}, {&tensor, 1});
}

CallId Script::hear(const SpeechEvent& speech, bool interrupts) {
  if (speech.kind == SpeechEvent::Kind::Started) {
    if (interrupts) interrupt();
    return 0;
  }
  const TensorRecipe tensor = viewOfMono(speech.samples);
  const std::string rate = std::to_string(UtteranceDetector::kSampleRate);
  return submit({.kind = FrameKind::Utterance, .flags = kFromMicrophone, .text = rate}, {&tensor, 1});
}

void Script::interrupt() {
  if (speaker_) speaker_->stop();
  cancelWhere([](FrameKind kind) { return kind == FrameKind::Utterance; });
}

void Script::setSpeaker(std::shared_ptr<Speaker> speaker) {
  if (speaker == speaker_) return;
  speaker_ = std::move(speaker);
  if (!speaker_) return;
  speaker_->connect([weak = weak_from_this()](CallId call) {
    const std::shared_ptr<Script> script = weak.lock();
    return script && script->isLive() && script->isPending(call);
  });
}

}  // namespace tfue
