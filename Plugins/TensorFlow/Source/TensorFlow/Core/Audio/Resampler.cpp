#include "Core/Audio/Resampler.h"

#include <cmath>
#include <numeric>

namespace tfue {
namespace {

// A Blackman window of 32 periods a side falls from 83% of the lower rate's limit to -74 dB at the limit.
constexpr double kPeriodsASide = 32;
constexpr double kCutoff = 0.91;
constexpr std::int64_t kMostPhases = 256;

double windowedSinc(double distance, double reach, double cutoff) {
  constexpr double kHalfTurn = 3.141592653589793;
  const double angle = kHalfTurn * cutoff * distance, place = kHalfTurn * distance / reach;
  const double window = 0.42 + 0.5 * std::cos(place) + 0.08 * std::cos(2 * place);
  return cutoff * window * (std::fabs(angle) < 1e-9 ? 1 : std::sin(angle) / angle);
}

}  // namespace

Resampler::Resampler(int fromRate, int toRate, std::size_t channels)
    : from_(fromRate / std::gcd(fromRate, toRate)), to_(toRate / std::gcd(fromRate, toRate)), channels_(channels) {
  const double narrowing = std::fmin(1.0, static_cast<double>(toRate) / fromRate);
  const double reach = std::ceil(kPeriodsASide / narrowing);
  reach_ = static_cast<std::size_t>(reach);
  phases_ = static_cast<std::size_t>(to_ < kMostPhases ? to_ : kMostPhases);
  for (std::size_t phase = 0; phase <= phases_; ++phase) {
    const double first = 1 - reach - static_cast<double>(phase) / static_cast<double>(phases_);
    for (std::size_t tap = 0; tap < 2 * reach_; ++tap) {
      kernels_.push_back(
          static_cast<float>(windowedSinc(first + static_cast<double>(tap), reach, kCutoff * narrowing)));
    }
  }
  pending_.resize((reach_ - 1) * channels_);  // Silence before the stream.
}

void Resampler::push(std::span<const float> samples, std::vector<float>& out) {
  std::vector<float>& target = from_ == to_ ? out : pending_;
  target.insert(target.end(), samples.begin(), samples.end());

  const std::size_t taps = 2 * reach_;
  const auto frameAt = [&] { return static_cast<std::size_t>(position_ / to_); };
  for (; (frameAt() + taps) * channels_ <= pending_.size(); position_ += from_) {
    const std::int64_t phase = position_ % to_ * static_cast<std::int64_t>(phases_);
    const float* kernel = kernels_.data() + static_cast<std::size_t>(phase / to_) * taps;
    const float blend = static_cast<float>(phase % to_) / static_cast<float>(to_);
    for (std::size_t channel = 0; channel < channels_; ++channel) {
      const float* input = pending_.data() + frameAt() * channels_ + channel;
      float before = 0, after = 0;
      for (std::size_t tap = 0; tap < taps; ++tap) {
        before += kernel[tap] * input[tap * channels_];
        after += kernel[taps + tap] * input[tap * channels_];
      }
      out.push_back(before + blend * (after - before));
    }
  }
  pending_.erase(pending_.begin(), pending_.begin() + static_cast<std::ptrdiff_t>(frameAt() * channels_));
  position_ %= to_;
}

void Resampler::finish(std::vector<float>& out) {
  if (from_ != to_) push(std::vector<float>(reach_ * channels_), out);
}

}  // namespace tfue
