#include "Core/Audio/SoundQueue.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "Core/Audio/Pcm.h"

namespace tfue {
namespace {

constexpr int kPiecesInASecond = 100;
constexpr std::size_t kFadeSamples = SoundQueue::kSampleRate / 200;
constexpr float kLevelSmoothing = 1 / (0.03f * SoundQueue::kSampleRate);

}  // namespace

Status SoundQueue::add(std::span<const float> samples, int sampleRate, int channels, std::uint64_t source) {
  if (const Status valid = validate(AudioFormat{sampleRate, 32, channels}); !valid) return valid;
  Sound sound{remix(samples, static_cast<std::size_t>(channels), 1), sampleRate, source};
  if (sound.samples.empty()) return Done{};
  const std::lock_guard lock(mutex_);
  if (sounds_.empty()) seconds_ = 0;  // So that rounding errors do not build up.
  if (seconds_ + sound.secondsLeft() > kMostSeconds) {
    return Failure{"A sound was not played, as the speaker holds at most 10 minutes. Send it as it is needed."};
  }
  seconds_ += sound.secondsLeft();
  sounds_.push_back(std::move(sound));
  return Done{};
}

bool SoundQueue::remove(std::optional<std::uint64_t> source) {
  const std::lock_guard lock(mutex_);
  const auto isRemoved = [&](const Sound& sound) { return !source || sound.source == *source; };
  for (const Sound& sound : sounds_) seconds_ -= isRemoved(sound) ? sound.secondsLeft() : 0;
  const bool isPlaying = playing_ && (!source || playing_ == source);
  if (isPlaying) {
    mustFade_ = true;
    playing_.reset();
  }
  return std::erase_if(sounds_, isRemoved) > 0 || isPlaying;
}

bool SoundQueue::isEmpty() const {
  const std::lock_guard lock(mutex_);
  return sounds_.empty() && !playing_;
}

std::size_t SoundQueue::render(std::span<float> out, bool awaitsMore) {
  const std::lock_guard renderLock(renderMutex_);
  if (const std::lock_guard lock(mutex_); std::exchange(mustFade_, false)) fadeOut();
  while (ready_.size() < out.size() && prepareMore(awaitsMore)) {
  }
  const std::size_t count = std::min(ready_.size(), out.size());
  const auto end = ready_.begin() + static_cast<std::ptrdiff_t>(count);
  const auto clip = [](float sample) { return std::clamp(sample, -1.0f, 1.0f); };
  const auto silence = std::transform(ready_.begin(), end, out.begin(), clip);
  std::fill(silence, out.end(), 0.0f);
  ready_.erase(ready_.begin(), end);
  measure(out);
  if (ready_.empty() && !resampler_) {
    const std::lock_guard lock(mutex_);
    playing_.reset();
  }
  return count;
}

std::optional<SoundQueue::Sound> SoundQueue::takePiece() {
  const std::lock_guard lock(mutex_);
  if (sounds_.empty() || mustFade_) return std::nullopt;
  Sound& sound = sounds_.front();
  const std::span<const float> rest = std::span<const float>(sound.samples).subspan(sound.taken);
  const auto next = rest.first(std::min(rest.size(), static_cast<std::size_t>(sound.sampleRate / kPiecesInASecond)));
  Sound piece{{next.begin(), next.end()}, sound.sampleRate};
  seconds_ -= piece.secondsLeft();
  playing_ = sound.source;
  sound.taken += next.size();
  if (sound.taken == sound.samples.size()) sounds_.pop_front();
  return piece;
}

/// Sounds of one rate pass through one resampler, so a waveform that was cut into pieces comes out whole.
bool SoundQueue::prepareMore(bool awaitsMore) {
  std::optional<Sound> piece = takePiece();
  if (!piece && awaitsMore) return false;
  if (resampler_ && (!piece || piece->sampleRate != resampledRate_)) {
    resampler_->finish(ready_);
    resampler_.reset();
  }
  if (!piece) return false;
  if (!resampler_) {
    resampledRate_ = piece->sampleRate;
    resampler_.emplace(resampledRate_, kSampleRate, 1);
  }
  for (float& sample : piece->samples) sample = std::clamp(sample, -1.0f, 1.0f);
  resampler_->push(piece->samples, ready_);
  return true;
}

/// A jump to silence would click.
void SoundQueue::fadeOut() {
  resampler_.reset();
  ready_.resize(kFadeSamples);
  for (std::size_t index = 0; index < kFadeSamples; ++index) {
    ready_[index] = lastSample_ * static_cast<float>(kFadeSamples - 1 - index) / kFadeSamples;
  }
}

void SoundQueue::measure(std::span<const float> out) {
  if (out.empty()) return;
  for (const float sample : out) meanSquare_ += (sample * sample - meanSquare_) * kLevelSmoothing;
  if (meanSquare_ < 1e-10f) meanSquare_ = 0;
  level_ = std::min(1.0f, std::sqrt(2 * meanSquare_));
  lastSample_ = out.back();
}

}  // namespace tfue
