#pragma once

#include "Core/Audio/Pcm.h"

namespace tfue {

struct Pcm {
  AudioFormat format;
  std::vector<std::uint8_t> bytes;
};

/// Reads integer and floating-point files, plain or extensible. Floating-point samples come back as 32-bit integers.
Result<Pcm> readWav(std::span<const std::uint8_t> file);

/// The 44-byte header, then the samples. Fails unless the format is valid and the bytes are whole frames.
Result<std::vector<std::uint8_t>> writeWav(const AudioFormat& format, std::span<const std::uint8_t> bytes);

}  // namespace tfue
