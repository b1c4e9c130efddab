#include "Core/Audio/AudioCapture.h"

namespace tfue {

Status validate(const CaptureOptions& options) {
  if (const Status valid = validate(options.format); !valid) return valid;
  return validate(options.utterances);
}

Result<int> findMicrophone(const std::string& name, const std::vector<std::string>& devices) {
  std::string known;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    if (devices[index] == name) return static_cast<int>(index);
    known += (index == 0 ? "\"" : ", \"") + devices[index] + "\"";
  }
  return Failure{"There is no microphone named \"" + name + "\". Connected: " + (known.empty() ? "none" : known) + "."};
}

AudioCapture::AudioCapture(const CaptureOptions& options)
    : format_(options.format),
      chunks_(options.format, options.chunkSeconds),
      speechFrames_({.sampleRate = UtteranceDetector::kSampleRate}, 0.01),
      detector_(options.utterances) {}

Status AudioCapture::push(std::span<const float> samples, int sampleRate, int channels) {
  if (const Status pushed = chunks_.push(samples, sampleRate, channels); !pushed) return pushed;
  return speechFrames_.push(samples, sampleRate, channels);
}

void AudioCapture::poll(std::deque<CaptureEvent>& events) {
  for (AudioChunk& chunk : chunks_.take()) events.emplace_back(std::move(chunk));
  detectSpeech(events, false);
}

void AudioCapture::finish(std::deque<CaptureEvent>& events) {
  poll(events);
  chunks_.finish();
  speechFrames_.finish();
  CaptureEnd end{{format_}};
  for (AudioChunk& chunk : chunks_.take()) {
    end.lastChunk = chunk;
    events.emplace_back(std::move(chunk));
  }
  detectSpeech(events, true);
  events.emplace_back(std::move(end));
}

void AudioCapture::detectSpeech(std::deque<CaptureEvent>& events, bool isEnd) {
  std::vector<SpeechEvent> speech;
  for (const AudioChunk& frame : speechFrames_.take()) detector_.push(frame.samples, speech);
  if (isEnd) detector_.finish(speech);
  for (SpeechEvent& event : speech) events.emplace_back(std::move(event));
}

}  // namespace tfue
