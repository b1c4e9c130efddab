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
      areFormatsAlike_(format_.sampleRate == UtteranceDetector::kSampleRate && format_.channels == 1),
      chunks_(options.format, options.chunkSeconds),
      speechFrames_({.sampleRate = UtteranceDetector::kSampleRate}, 0.01),
      detector_(options.utterances) {}

Status AudioCapture::push(std::span<const float> samples, int sampleRate, int channels) {
  const Status pushed = speechFrames_.push(samples, sampleRate, channels);
  if (!pushed || areFormatsAlike_) return pushed;
  return chunks_.push(samples, sampleRate, channels);
}

void AudioCapture::poll(std::deque<CaptureEvent>& events) {
  std::vector<SpeechEvent> speech = detectSpeech();
  for (AudioChunk& chunk : chunks_.take()) events.emplace_back(std::move(chunk));
  for (SpeechEvent& event : speech) events.emplace_back(std::move(event));
}

void AudioCapture::finish(std::deque<CaptureEvent>& events) {
  speechFrames_.finish();
  poll(events);
  chunks_.finish();
  CaptureEnd end{{format_}};
  for (AudioChunk& chunk : chunks_.take()) {
    end.lastChunk = chunk;
    events.emplace_back(std::move(chunk));
  }
  std::vector<SpeechEvent> speech;
  detector_.finish(speech);
  for (SpeechEvent& event : speech) events.emplace_back(std::move(event));
  events.emplace_back(std::move(end));
}

std::vector<SpeechEvent> AudioCapture::detectSpeech() {
  std::vector<SpeechEvent> speech;
  for (const AudioChunk& frame : speechFrames_.take()) {
    detector_.push(frame.samples, speech);
    if (areFormatsAlike_) static_cast<void>(chunks_.push(frame.samples, UtteranceDetector::kSampleRate, 1));
  }
  return speech;
}

}  // namespace tfue
