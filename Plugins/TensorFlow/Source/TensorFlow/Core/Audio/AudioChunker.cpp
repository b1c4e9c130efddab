#include "Core/Audio/AudioChunker.h"

#include <algorithm>
#include <cmath>

#include "Core/Values/Floats.h"

namespace tfue {
namespace {

std::size_t samplesInChunk(const AudioFormat& format, double seconds) {
  const double bounded = isFinite(seconds) ? std::clamp(seconds, 0.01, 60.0) : AudioChunker::kDefaultSeconds;
  return static_cast<std::size_t>(std::llround(bounded * format.sampleRate) * format.channels);
}

}  // namespace

TensorView AudioChunk::view() const {
  Shape shape{static_cast<std::int64_t>(samples.size()) / format.channels};
  if (format.channels > 1) shape.push_back(format.channels);
  return {ElementType::Float32, shape, std::as_bytes(std::span(samples))};
}

AudioChunker::AudioChunker(const AudioFormat& format, double chunkSeconds)
    : format_(format), chunkSize_(samplesInChunk(format, chunkSeconds)) {}

Status AudioChunker::push(std::span<const float> samples, int sampleRate, int channels) {
  if (const Status valid = validate(AudioFormat{sampleRate, 32, channels}); !valid) return valid;
  const auto wanted = static_cast<std::size_t>(format_.channels);
  const std::lock_guard lock(mutex_);
  if (sampleRate != sourceRate_) {
    if (resampler_) resampler_->finish(ready_);
    resampler_.emplace(sampleRate, format_.sampleRate, wanted);
    sourceRate_ = sampleRate;
  }
  std::vector<float> aligned;
  if (channels == 2 && wanted == 1) {
    aligned = alignPolarity(samples);
    samples = aligned;
  }
  resampler_->push(remix(samples, static_cast<std::size_t>(channels), wanted), ready_);
  return Done{};
}

/// A balanced microphone on a stereo input gives opposite channels, whose mean would be silence.
std::vector<float> AudioChunker::alignPolarity(std::span<const float> stereo) {
  std::vector<float> aligned = remix(stereo, 2, 2);
  double sumEnergy = 0, differenceEnergy = 0;
  for (std::size_t index = 0; index < aligned.size(); index += 2) {
    const double left = aligned[index], right = aligned[index + 1];
    sumEnergy += (left + right) * (left + right);
    differenceEnergy += (left - right) * (left - right);
  }
  const double kept = std::exp(-static_cast<double>(aligned.size() / 2) / sourceRate_);  // About the last second.
  sumEnergy_ = sumEnergy_ * kept + sumEnergy + 1e-20;
  differenceEnergy_ = differenceEnergy_ * kept + differenceEnergy + 1e-20;
  if (differenceEnergy_ > 20 * sumEnergy_) {
    for (std::size_t index = 1; index < aligned.size(); index += 2) aligned[index] = -aligned[index];
  }
  return aligned;
}

void AudioChunker::finish() {
  const std::lock_guard lock(mutex_);
  if (resampler_) resampler_->finish(ready_);
  resampler_.reset();
  sourceRate_ = 0;
  isFinished_ = true;
}

std::vector<AudioChunk> AudioChunker::take() {
  const std::lock_guard lock(mutex_);
  std::vector<AudioChunk> chunks;
  std::span<const float> rest = ready_;
  while (rest.size() >= (isFinished_ ? 1 : chunkSize_)) {
    const auto next = rest.first(std::min(rest.size(), chunkSize_));
    AudioChunk& chunk = chunks.emplace_back(AudioChunk{format_, {next.begin(), next.end()}});
    for (float& sample : chunk.samples) sample = std::clamp(sample, -1.0f, 1.0f);
    rest = rest.subspan(next.size());
  }
  ready_.erase(ready_.begin(), ready_.end() - static_cast<std::ptrdiff_t>(rest.size()));
  return chunks;
}

}  // namespace tfue
