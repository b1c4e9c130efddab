#include "Core/Onnx/ModelChecksum.h"

#include <array>
#include <cstdint>
#include <cstdio>
#include <string_view>

#include "Core/Files/FileReader.h"

namespace tfue {
namespace {

// The last metadata entry as the file holds it: its key, and the tag and length of its value.
constexpr std::string_view kChecksumEntry = "tfue.checksum\x12\x08";
constexpr std::size_t kChecksumDigits = 8;
constexpr std::string_view kLfsPointer = "version https://git-lfs";

std::string crc32Text(std::string_view bytes) {
  std::array<std::uint32_t, 256> table;
  for (std::uint32_t index = 0; index < table.size(); ++index) {
    table[index] = index;
    for (int bit = 0; bit < 8; ++bit) table[index] = (table[index] >> 1) ^ (table[index] & 1 ? 0xEDB88320U : 0U);
  }
  std::uint32_t sum = 0xFFFFFFFFU;
  for (const char byte : bytes) sum = table[(sum ^ static_cast<std::uint8_t>(byte)) & 0xFF] ^ (sum >> 8);
  char text[kChecksumDigits + 1];
  std::snprintf(text, sizeof text, "%08x", ~sum);
  return text;
}

}  // namespace

Status validateModelChecksum(const std::string& path) {
  const auto unreadable = [&](const Failure& why) {
    return Failure{"Cannot read the model " + path + ": " + why.message + "."};
  };
  // Most models have no checksum, and may be large, so their two ends are read first.
  const Result<std::string> start = readFileStart(path, kLfsPointer.size());
  if (!start) return unreadable(start.failure());
  if (*start == kLfsPointer) return Failure{path + " is a Git LFS pointer. Run `git lfs pull`."};
  const Result<std::string> end = readFileEnd(path, kChecksumEntry.size() + kChecksumDigits);
  if (!end || !end->starts_with(kChecksumEntry)) return Done{};

  const Result<std::string> bytes = readFileStart(path);
  if (!bytes) return unreadable(bytes.failure());
  const std::string_view file = *bytes;
  if (file.ends_with(crc32Text(file.substr(0, file.size() - kChecksumDigits)))) return Done{};
  return Failure{path + " is damaged: it fails its checksum. Export it again. If you changed it on purpose, remove " +
                 "tfue.checksum from its metadata."};
}

}  // namespace tfue
