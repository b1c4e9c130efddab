#pragma once

#include <deque>
#include <optional>
#include <variant>

#include "Core/Audio/AudioChunker.h"
#include "Core/Audio/UtteranceDetector.h"

namespace tfue {

struct CaptureOptions {
  AudioFormat format;  ///< Of the chunks. An utterance is always mono at 16 kHz, as speech models take it.
  double chunkSeconds = AudioChunker::kDefaultSeconds;
  UtteranceOptions utterances;
};

Status validate(const CaptureOptions& options);

/// The index of the device with this name. Fails, listing them all, if there is none.
Result<int> findMicrophone(const std::string& name, const std::vector<std::string>& devices);

struct CaptureEnd {
  AudioChunk lastChunk;  ///< The shorter chunk that has just come, if one did. Otherwise it is empty.
};

using CaptureEvent = std::variant<AudioChunk, SpeechEvent, CaptureEnd>;

/// One capture, from a microphone or a file: chunks of all its sound, and the speech in it.
class AudioCapture {
 public:
  /// The options must be valid.
  explicit AudioCapture(const CaptureOptions& options);

  /// Any thread. See `AudioChunker::push`.
  Status push(std::span<const float> samples, int sampleRate, int channels);

  /// Game thread. Appends what has been heard since the last call.
  void poll(std::deque<CaptureEvent>& events);

  /// Game thread, once nothing more is pushed. Appends all the rest, with an unfinished utterance, and a CaptureEnd.
  void finish(std::deque<CaptureEvent>& events);

 private:
  std::vector<SpeechEvent> detectSpeech();

  const AudioFormat format_;
  const bool areFormatsAlike_;  ///< Then the chunks are made of the speech frames, and nothing is resampled twice.
  AudioChunker chunks_, speechFrames_;
  UtteranceDetector detector_;
};

}  // namespace tfue
