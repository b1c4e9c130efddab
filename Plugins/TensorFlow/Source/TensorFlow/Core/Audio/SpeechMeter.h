#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace tfue {

/// What tells speech from other sound, in one frame. Powers are mean squares over the last 30 ms.
struct SpeechFeatures {
  float vowelPower = 0;      ///< From 150 to 1,000 Hz.
  float consonantPower = 0;  ///< Above 2,000 Hz.
  float periodicity = 0;  ///< How well the lower band repeats itself at a voice's pitch: 0.3 for noise, and 1 at most.
};

/// Measures a stream of finite mono samples at 16 kHz, one frame of 10 ms at a time.
class SpeechMeter {
 public:
  static constexpr int kSampleRate = 16000;
  static constexpr std::size_t kFrameSize = 160;

  SpeechFeatures measure(std::span<const float, kFrameSize> frame);

 private:
  /// A second-order Butterworth filter.
  class Filter {
   public:
    static Filter lowPass(double hertz) { return {hertz, false}; }
    static Filter highPass(double hertz) { return {hertz, true}; }
    double operator()(double input);

   private:
    Filter(double hertz, bool isHighPass);
    double b0_, b1_, a1_, a2_, state1_ = 0, state2_ = 0;
  };

  // Pitch is sought at half the rate, from 500 Hz down to 63 Hz.
  static constexpr std::size_t kPitchFrame = kFrameSize / 2, kShortestPeriod = 16, kLongestPeriod = 127;
  static constexpr std::size_t kWindowFrames = 3;
  static constexpr std::size_t kPitchWindow = 2 * kPitchFrame;  // Over any longer, the pitch of a shout glides too far.

  struct Sums {
    float vowel = 0, consonant = 0;
    std::array<float, kLongestPeriod + 1> products{};  ///< Of each sample and the one that many before it.
  };

  float periodicity() const;

  Filter aboveHum_ = Filter::highPass(150), belowConsonants_ = Filter::lowPass(1000);
  Filter aboveVowels_ = Filter::highPass(2000), belowAliases_ = Filter::lowPass(1200);
  double lastVowel_ = 0;
  std::array<float, kPitchWindow + kLongestPeriod + 1> recent_{};  ///< The lower band, newest first.
  std::array<Sums, kWindowFrames> sums_{};                         ///< Newest first.
  std::size_t frames_ = 0;
};

}  // namespace tfue
