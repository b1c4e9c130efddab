#include "Core/Audio/Wav.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace tfue {
namespace {

using WavBytes = std::span<const std::uint8_t>;

constexpr std::uint32_t kIntegerWav = 1, kFloatWav = 3, kExtensibleWav = 0xFFFE;

std::uint32_t wavNumber(WavBytes bytes, std::size_t at, std::size_t size) {
  std::uint32_t value = 0;
  while (size-- > 0) value = value << 8 | bytes[at + size];
  return value;
}

bool hasWavTag(WavBytes bytes, std::size_t at, const char* tag) {
  return bytes.size() >= at + 4 && std::memcmp(bytes.data() + at, tag, 4) == 0;
}

Result<WavBytes> findWavChunk(WavBytes file, const char* tag) {
  for (std::size_t at = 12; at + 8 <= file.size();) {
    const std::size_t size = wavNumber(file, at + 4, 4), present = file.size() - at - 8;
    if (!hasWavTag(file, at, tag)) {
      at += 8 + size + size % 2;
    } else if (size <= present) {
      return file.subspan(at + 8, size);
    } else if (size >= 0x7FFFF000) {
      return file.subspan(at + 8);  // A program that wrote to a pipe could not go back to fill in the size.
    } else {
      return Failure{"The WAV file is cut short: it promises " + std::to_string(size) + " bytes and has " +
                     std::to_string(present) + "."};
    }
  }
  return Failure{"The WAV file has no \"" + std::string(tag) + "\" chunk."};
}

template <typename Float>
std::vector<std::uint8_t> integersOfFloats(WavBytes bytes) {
  std::vector<float> samples(bytes.size() / sizeof(Float));
  for (std::size_t index = 0; index < samples.size(); ++index) {
    Float sample;
    std::memcpy(&sample, bytes.data() + index * sizeof sample, sizeof sample);
    samples[index] = static_cast<float>(sample);
  }
  return encodePcm(samples, 32);
}

}  // namespace

Result<Pcm> readWav(WavBytes file) {
  if (!hasWavTag(file, 0, "RIFF") || !hasWavTag(file, 8, "WAVE")) {
    return Failure{"This is not a WAV file: it does not start with RIFF and WAVE."};
  }
  const Result<WavBytes> header = findWavChunk(file, "fmt ");
  if (!header) return header.failure();
  const bool isExtensible = header->size() >= 2 && wavNumber(*header, 0, 2) == kExtensibleWav;
  if (header->size() < (isExtensible ? 40u : 16u)) return Failure{"The WAV file's format is cut short."};

  const std::uint32_t encoding = wavNumber(*header, isExtensible ? 24 : 0, 2);
  const std::uint32_t size = (wavNumber(*header, 14, 2) + 7) / 8;  // 12 or 20 bits are padded below.
  if (encoding != kIntegerWav && (encoding != kFloatWav || (size != 4 && size != 8))) {
    return Failure{"The WAV file is compressed (format " + std::to_string(encoding) + "). Save it as PCM or float."};
  }
  const AudioFormat format{static_cast<int>(wavNumber(*header, 4, 4)),
                           encoding == kFloatWav ? 32 : static_cast<int>(8 * size),
                           static_cast<int>(wavNumber(*header, 2, 2))};
  if (const Status valid = validate(format); !valid) return valid.failure();
  const std::size_t frameSize = size * static_cast<std::size_t>(format.channels);
  if (wavNumber(*header, 12, 2) != frameSize) return Failure{"The WAV file's frame size contradicts its bit depth."};

  const Result<WavBytes> data = findWavChunk(file, "data");
  if (!data) return data.failure();
  const auto rest = static_cast<std::size_t>(file.data() + file.size() - data->data());
  if (data->empty() && rest > 0) {
    return Failure{"The WAV file was never finished: its header says that it has no samples."};
  }
  const WavBytes frames = data->first(data->size() - data->size() % frameSize);
  if (encoding == kIntegerWav) return Pcm{format, {frames.begin(), frames.end()}};
  return Pcm{format, size == 4 ? integersOfFloats<float>(frames) : integersOfFloats<double>(frames)};
}

Result<std::vector<std::uint8_t>> writeWav(const AudioFormat& format, WavBytes bytes) {
  if (const Status valid = validate(format); !valid) return valid.failure();
  const std::size_t frameSize = format.frameSize(), padding = bytes.size() % 2;
  if (bytes.size() % frameSize != 0) {
    return Failure{std::to_string(bytes.size()) + " bytes are not whole frames of " + std::to_string(frameSize) + "."};
  }
  if (bytes.size() >= 0x7FFFF000) return Failure{"A WAV file holds less than 2 GB."};

  std::vector<std::uint8_t> file;
  const auto put = [&](std::string_view tag, auto number, int size) {
    file.insert(file.end(), tag.begin(), tag.end());
    for (int index = 0; index < size; ++index) file.push_back(static_cast<std::uint8_t>(number >> 8 * index));
  };
  put("RIFF", 36 + bytes.size() + padding, 4);
  put("WAVEfmt ", 16, 4);
  put("", kIntegerWav, 2);
  put("", format.channels, 2);
  put("", format.sampleRate, 4);
  put("", static_cast<std::size_t>(format.sampleRate) * frameSize, 4);
  put("", frameSize, 2);
  put("", format.bitsPerSample, 2);
  put("data", bytes.size(), 4);
  file.insert(file.end(), bytes.begin(), bytes.end());
  file.resize(file.size() + padding);
  return file;
}

}  // namespace tfue
