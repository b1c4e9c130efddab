#include "Core/Audio/SpeechMeter.h"

#include <algorithm>
#include <cmath>

namespace tfue {

SpeechMeter::Filter::Filter(double hertz, bool isHighPass) {
  const double warped = std::tan(3.141592653589793 * hertz / kSampleRate), square = warped * warped;
  const double damping = std::sqrt(2.0) * warped, scale = 1 / (1 + damping + square);
  b0_ = (isHighPass ? 1 : square) * scale;
  b1_ = (isHighPass ? -2 : 2) * b0_;
  a1_ = 2 * (square - 1) * scale;
  a2_ = (1 - damping + square) * scale;
}

double SpeechMeter::Filter::operator()(double input) {
  const double output = b0_ * input + state1_;
  state1_ = b1_ * input + state2_ - a1_ * output;
  state2_ = b0_ * input - a2_ * output;
  return output;
}

SpeechFeatures SpeechMeter::measure(std::span<const float, kFrameSize> frame) {
  std::copy_backward(recent_.begin(), recent_.end() - kPitchFrame, recent_.end());
  double vowelSum = 0, consonantSum = 0;
  for (std::size_t index = 0; index < kFrameSize; ++index) {
    // An inaudible tone keeps digital silence from decaying into denormal numbers, which are slow.
    const double sample = frame[index] + (index % 8 < 4 ? 1e-10 : -1e-10);
    const double vowel = belowConsonants_(aboveHum_(sample)), consonant = aboveVowels_(sample);
    vowelSum += vowel * vowel;
    consonantSum += consonant * consonant;
    // The difference flattens a rumble's spectrum, which is otherwise narrow enough to pass for a pitch.
    recent_[kPitchFrame - 1 - index / 2] = static_cast<float>(belowAliases_(vowel - lastVowel_));
    lastVowel_ = vowel;
  }

  Sums sums{static_cast<float>(vowelSum), static_cast<float>(consonantSum)};
  for (std::size_t age = 0; age < kPitchFrame; ++age) {
    for (std::size_t lag = 0; lag <= kLongestPeriod; ++lag) sums.products[lag] += recent_[age] * recent_[age + lag];
  }
  std::copy_backward(sums_.begin(), sums_.end() - 1, sums_.end());
  sums_[0] = sums;
  ++frames_;

  SpeechFeatures features{.periodicity = periodicity()};
  const auto samples = static_cast<float>(std::min(frames_, kWindowFrames) * kFrameSize);
  for (const Sums& each : sums_) {
    features.vowelPower += each.vowel / samples;
    features.consonantPower += each.consonant / samples;
  }
  return features;
}

/// The peak of the autocorrelation, over the mean energy of its two windows. So a sudden onset does not score high.
float SpeechMeter::periodicity() const {
  const auto product = [this](std::size_t lag) { return double{sums_[0].products[lag]} + sums_[1].products[lag]; };
  double earlierEnergy = product(0), best = 0;
  for (std::size_t lag = 1; lag <= kLongestPeriod; ++lag) {
    const double entering = recent_[kPitchWindow + lag - 1], leaving = recent_[lag - 1];
    earlierEnergy += entering * entering - leaving * leaving;
    const double meanEnergy = (product(0) + earlierEnergy) / 2;
    if (lag >= kShortestPeriod && meanEnergy > 0) best = std::max(best, product(lag) / meanEnergy);
  }
  return static_cast<float>(std::min(best, 1.0));
}

}  // namespace tfue
