#include "Core/Audio/Pcm.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "Core/Values/Floats.h"

namespace tfue {

Status validate(const AudioFormat& format) {
  const auto refuse = [](int value, const char* what) {
    return Failure{"Audio cannot have " + std::to_string(value) + what};
  };
  if (format.sampleRate < 1000 || format.sampleRate > 768000) {
    return refuse(format.sampleRate, " samples a second: use 1,000 to 768,000.");
  }
  if (format.bitsPerSample % 8 != 0 || format.bitsPerSample < 8 || format.bitsPerSample > 32) {
    return refuse(format.bitsPerSample, " bits a sample: use 8, 16, 24 or 32.");
  }
  if (format.channels < 1 || format.channels > 64) return refuse(format.channels, " channels: use 1 to 64.");
  return Done{};
}

std::vector<std::uint8_t> encodePcm(std::span<const float> samples, int bitsPerSample) {
  const double scale = std::ldexp(1.0, bitsPerSample - 1);
  std::vector<std::uint8_t> bytes;
  bytes.reserve(samples.size() * static_cast<std::size_t>(bitsPerSample / 8));
  for (const float sample : samples) {
    const double level = isNan(sample) ? 0.0 : std::clamp(static_cast<double>(sample) * scale, -scale, scale - 1);
    const long long code = std::llround(level) + (bitsPerSample == 8 ? 128 : 0);
    for (int shift = 0; shift < bitsPerSample; shift += 8) bytes.push_back(static_cast<std::uint8_t>(code >> shift));
  }
  return bytes;
}

std::vector<float> decodePcm(std::span<const std::uint8_t> bytes, int bitsPerSample) {
  const auto size = static_cast<std::size_t>(bitsPerSample / 8);
  std::vector<float> samples(bytes.size() / size);
  for (std::size_t index = 0; index < samples.size(); ++index) {
    std::uint32_t code = 0;  // Filled from the top, so that every depth has the same scale.
    for (const std::uint32_t byte : bytes.subspan(index * size, size)) code = (code >> 8) | (byte << 24);
    if (size == 1) code ^= 0x80000000U;  // Only 8-bit samples are unsigned.
    samples[index] = static_cast<float>(static_cast<std::int32_t>(code)) * 0x1p-31f;
  }
  return samples;
}

std::vector<float> remix(std::span<const float> samples, std::size_t from, std::size_t to) {
  const auto finite = [](float sample) { return isFinite(sample) ? sample : 0.0f; };
  const std::size_t frames = samples.size() / from;
  std::vector<float> mixed(frames * to);
  if (from == to) {
    std::transform(samples.begin(), samples.begin() + std::ssize(mixed), mixed.begin(), finite);
    return mixed;
  }
  const float share = to == 1 ? 1 / static_cast<float>(from) : 1;
  for (std::size_t channel = 0; channel < (to == 1 ? from : to); ++channel) {
    const std::size_t source = channel % from, target = channel % to;
    for (std::size_t frame = 0; frame < frames; ++frame) {
      mixed[frame * to + target] += finite(samples[frame * from + source]) * share;
    }
  }
  return mixed;
}

float peakLevel(std::span<const float> samples) {
  float peak = 0;
  for (const float sample : samples) peak = std::fmax(peak, std::fabs(sample));
  return std::fmin(peak, 1.0f);
}

}  // namespace tfue
