#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "Core/Values/Result.h"

namespace tfue {

/// Interleaved little-endian integer samples, as in a WAV file: unsigned at 8 bits, else signed.
struct AudioFormat {
  int sampleRate = 16000;
  int bitsPerSample = 16;
  int channels = 1;

  std::size_t sampleSize() const { return static_cast<std::size_t>(bitsPerSample / 8); }
  std::size_t frameSize() const { return sampleSize() * static_cast<std::size_t>(channels); }
};

/// Fails, naming the limit, unless it has 1,000 to 768,000 Hz; 8, 16, 24 or 32 bits; and 1 to 64 channels.
Status validate(const AudioFormat& format);

/// Full scale is -1 to 1. Samples are rounded and clipped, and NaN is silence.
std::vector<std::uint8_t> encodePcm(std::span<const float> samples, int bitsPerSample);
std::vector<float> decodePcm(std::span<const std::uint8_t> bytes, int bitsPerSample);

/// Changes the count of interleaved channels. One channel is the mean of all; otherwise channels are dropped or
/// repeated in order. NaN and infinity become silence, since one would spread through the whole of a filter's window.
std::vector<float> remix(std::span<const float> samples, std::size_t from, std::size_t to);

/// The largest magnitude, at most 1.
float peakLevel(std::span<const float> samples);

}  // namespace tfue
