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
constexpr std::size_t kRiffHeaderSize = 12, kChunkHeaderSize = 8;
constexpr std::size_t kPlainFormatSize = 16, kExtensibleFormatSize = 40;

// A program that writes to a pipe cannot go back to fill in a size, and gives this much or more.
constexpr std::size_t kUnknownWavSize = 0x7FFFF000;

struct WavFormat {
  std::uint32_t encoding;
  std::uint32_t channels;
  std::uint32_t sampleRate;
  std::uint32_t frameSize;
  std::uint32_t sampleSize;  ///< In bytes: 12 or 20 bits are padded.
};

std::uint32_t readLittleEndian(WavBytes bytes, std::size_t at, std::size_t size) {
  std::uint32_t value = 0;
  for (std::size_t index = 0; index < size; ++index) value |= std::uint32_t{bytes[at + index]} << (8 * index);
  return value;
}

bool hasWavTag(WavBytes bytes, std::size_t at, const char* tag) {
  return bytes.size() >= at + 4 && std::memcmp(bytes.data() + at, tag, 4) == 0;
}

Result<WavBytes> findWavChunk(WavBytes file, const char* tag) {
  std::size_t at = kRiffHeaderSize;
  while (at + kChunkHeaderSize <= file.size()) {
    const std::size_t size = readLittleEndian(file, at + 4, 4);
    if (!hasWavTag(file, at, tag)) {
      at += kChunkHeaderSize + size + size % 2;  // Chunks are padded to an even size.
      continue;
    }
    const WavBytes rest = file.subspan(at + kChunkHeaderSize);
    if (size <= rest.size()) return rest.first(size);
    if (size >= kUnknownWavSize) return rest;
    return Failure{"The WAV file is cut short: it promises " + std::to_string(size) + " bytes and has " +
                   std::to_string(rest.size()) + "."};
  }
  return Failure{"The WAV file has no \"" + std::string(tag) + "\" chunk."};
}

bool isWholeWavChunks(WavBytes bytes) {
  const auto isPrintable = [](std::uint8_t byte) { return byte >= ' ' && byte <= '~'; };
  while (!bytes.empty()) {
    if (bytes.size() < kChunkHeaderSize || !std::all_of(bytes.begin(), bytes.begin() + 4, isPrintable)) return false;
    const std::size_t size = readLittleEndian(bytes, 4, 4);
    bytes = bytes.subspan(kChunkHeaderSize);
    if (size > bytes.size()) return false;
    bytes = bytes.subspan(std::min(size + size % 2, bytes.size()));  // Some writers leave out the last padding.
  }
  return true;
}

Result<WavFormat> readWavFormat(WavBytes file) {
  const Result<WavBytes> chunk = findWavChunk(file, "fmt ");
  if (!chunk) return chunk.failure();
  const bool isExtensible = chunk->size() >= 2 && readLittleEndian(*chunk, 0, 2) == kExtensibleWav;
  if (chunk->size() < (isExtensible ? kExtensibleFormatSize : kPlainFormatSize)) {
    return Failure{"The WAV file's format is cut short."};
  }
  return WavFormat{.encoding = readLittleEndian(*chunk, isExtensible ? 24 : 0, 2),
                   .channels = readLittleEndian(*chunk, 2, 2),
                   .sampleRate = readLittleEndian(*chunk, 4, 4),
                   .frameSize = readLittleEndian(*chunk, 12, 2),
                   .sampleSize = (readLittleEndian(*chunk, 14, 2) + 7) / 8};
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
  const Result<WavFormat> header = readWavFormat(file);
  if (!header) return header.failure();
  const std::uint32_t sampleSize = header->sampleSize;
  const bool isFloat = header->encoding == kFloatWav && (sampleSize == 4 || sampleSize == 8);
  if (header->encoding != kIntegerWav && !isFloat) {
    return Failure{"The WAV file is compressed (format " + std::to_string(header->encoding) +
                   "). Save it as PCM or float."};
  }
  const AudioFormat format{static_cast<int>(header->sampleRate), isFloat ? 32 : static_cast<int>(8 * sampleSize),
                           static_cast<int>(header->channels)};
  if (const Status valid = validate(format); !valid) return valid.failure();
  const std::size_t frameSize = std::size_t{sampleSize} * header->channels;
  if (header->frameSize != frameSize) return Failure{"The WAV file's frame size contradicts its bit depth."};

  const Result<WavBytes> data = findWavChunk(file, "data");
  if (!data) return data.failure();
  // A recorder writes the size 0 first, and fills it in at the end. If it never did, samples follow, and not chunks.
  const WavBytes rest = file.subspan(static_cast<std::size_t>(data->data() - file.data()));
  if (data->empty() && !isWholeWavChunks(rest)) {
    return Failure{"The WAV file was never finished: its header says that it has no samples."};
  }
  const WavBytes frames = data->first(data->size() - data->size() % frameSize);
  if (!isFloat) return Pcm{format, {frames.begin(), frames.end()}};
  return Pcm{format, sampleSize == 4 ? integersOfFloats<float>(frames) : integersOfFloats<double>(frames)};
}

Result<std::vector<std::uint8_t>> writeWav(const AudioFormat& format, WavBytes bytes) {
  if (const Status valid = validate(format); !valid) return valid.failure();
  const std::size_t frameSize = format.frameSize();
  if (bytes.size() % frameSize != 0) {
    return Failure{std::to_string(bytes.size()) + " bytes are not whole frames of " + std::to_string(frameSize) + "."};
  }
  if (bytes.size() >= kUnknownWavSize) return Failure{"A WAV file holds less than 2 GB."};

  std::vector<std::uint8_t> file;
  const auto putTag = [&](std::string_view tag) { file.insert(file.end(), tag.begin(), tag.end()); };
  const auto putNumber = [&](auto number, int size) {
    for (int index = 0; index < size; ++index) file.push_back(static_cast<std::uint8_t>(number >> (8 * index)));
  };
  constexpr std::size_t kHeaderSize = kRiffHeaderSize + 2 * kChunkHeaderSize + kPlainFormatSize;
  const std::size_t padding = bytes.size() % 2;
  const std::size_t bytesASecond = static_cast<std::size_t>(format.sampleRate) * frameSize;
  putTag("RIFF");
  putNumber(kHeaderSize - kChunkHeaderSize + bytes.size() + padding, 4);
  putTag("WAVE");

  putTag("fmt ");
  putNumber(kPlainFormatSize, 4);
  putNumber(kIntegerWav, 2);
  putNumber(format.channels, 2);
  putNumber(format.sampleRate, 4);
  putNumber(bytesASecond, 4);
  putNumber(frameSize, 2);
  putNumber(format.bitsPerSample, 2);

  putTag("data");
  putNumber(bytes.size(), 4);
  file.insert(file.end(), bytes.begin(), bytes.end());
  file.resize(file.size() + padding);
  return file;
}

}  // namespace tfue
