#include "Core/Audio/Resampler.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tfue {
namespace {

// A Blackman window of 32 periods a side falls from 83% of the lower rate's limit to -74 dB at the limit.
constexpr double kPeriodsASide = 32;
constexpr double kCutoff = 0.91;
constexpr std::int64_t kMostPhases = 256;
constexpr std::size_t kLanes = 8;

double windowedSinc(double distance, double reach, double cutoff) {
  constexpr double kPi = 3.141592653589793;
  const double angle = kPi * cutoff * distance, place = kPi * distance / reach;
  const double window = 0.42 + 0.5 * std::cos(place) + 0.08 * std::cos(2 * place);
  return cutoff * window * (std::fabs(angle) < 1e-9 ? 1 : std::sin(angle) / angle);
}

/// In several sums at once, which a compiler can vectorise without reordering them. `size` is a multiple of kLanes.
float dotProduct(const float* left, const float* right, std::size_t size) {
  float sums[kLanes] = {};
  for (const float* end = left + size; left != end; left += kLanes, right += kLanes) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) sums[lane] += left[lane] * right[lane];
  }
  return std::accumulate(sums, sums + kLanes, 0.0f);
}

}  // namespace

Resampler::Resampler(int fromRate, int toRate, std::size_t channels)
    : from_(fromRate / std::gcd(fromRate, toRate)), to_(toRate / std::gcd(fromRate, toRate)), pending_(channels) {
  const double narrowing = std::fmin(1.0, static_cast<double>(toRate) / fromRate);
  const double reach = std::ceil(kPeriodsASide / narrowing / (kLanes / 2)) * (kLanes / 2);
  reach_ = static_cast<std::size_t>(reach);
  phases_ = static_cast<std::size_t>(std::min(to_, kMostPhases));
  for (std::size_t phase = 0; phase <= phases_; ++phase) {
    const double first = 1 - reach - static_cast<double>(phase) / static_cast<double>(phases_);
    for (std::size_t tap = 0; tap < 2 * reach_; ++tap) {
      kernels_.push_back(
          static_cast<float>(windowedSinc(first + static_cast<double>(tap), reach, kCutoff * narrowing)));
    }
  }
  for (std::vector<float>& channel : pending_) channel.resize(reach_ - 1);  // Silence before the stream.
}

void Resampler::push(std::span<const float> samples, std::vector<float>& out) {
  if (from_ == to_) {
    out.insert(out.end(), samples.begin(), samples.end());
    return;
  }
  const std::size_t channels = pending_.size(), frames = samples.size() / channels, kept = pending_[0].size();
  for (std::size_t channel = 0; channel < channels; ++channel) {
    pending_[channel].resize(kept + frames);
    for (std::size_t frame = 0; frame < frames; ++frame) {
      pending_[channel][kept + frame] = samples[frame * channels + channel];
    }
  }

  const std::size_t taps = 2 * reach_;
  const auto frameAt = [&] { return static_cast<std::size_t>(position_ / to_); };
  for (; frameAt() + taps <= kept + frames; position_ += from_) {
    const std::int64_t phase = position_ % to_ * static_cast<std::int64_t>(phases_);
    const float* kernel = kernels_.data() + static_cast<std::size_t>(phase / to_) * taps;
    const float blend = static_cast<float>(phase % to_) / static_cast<float>(to_);
    for (const std::vector<float>& channel : pending_) {
      const float* input = channel.data() + frameAt();
      const float before = dotProduct(kernel, input, taps);
      out.push_back(phase % to_ == 0 ? before : before + blend * (dotProduct(kernel + taps, input, taps) - before));
    }
  }
  for (std::vector<float>& channel : pending_) channel.erase(channel.begin(), channel.begin() + position_ / to_);
  position_ %= to_;
}

void Resampler::finish(std::vector<float>& out) {
  if (from_ != to_) push(std::vector<float>(reach_ * pending_.size()), out);
}

}  // namespace tfue
