#include "Core/Onnx/ModelChecksum.h"

#include <array>
#include <cstdint>
#include <cstdio>
#include <string_view>

#include "Core/Platform/System.h"
#include "Core/Platform/Win32.h"

namespace tfue {
namespace {

// The last metadata entry as the file holds it: its key, and the tag and length of its value.
constexpr std::string_view kChecksumEntry = "tfue.checksum\x12\x08";
constexpr std::size_t kChecksumDigits = 8;

Result<std::string> readModelFile(const std::string& path) {
#if defined(_WIN32)
  std::FILE* file = nullptr;
  _wfopen_s(&file, toWide(path).c_str(), L"rb");
#else
  std::FILE* file = std::fopen(path.c_str(), "rb");
#endif
  if (file == nullptr) return Failure{lastSystemMessage()};
  std::string bytes;
  char block[1 << 14];
  while (const std::size_t count = std::fread(block, 1, sizeof block, file)) bytes.append(block, count);
  Result<std::string> result = std::ferror(file) ? Failure{lastSystemMessage()} : Result(std::move(bytes));
  std::fclose(file);
  return result;
}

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
  const Result<std::string> bytes = readModelFile(path);
  if (!bytes) return Failure{"Cannot read the model " + path + ": " + bytes.failure().message + "."};
  const std::string_view file = *bytes;
  if (file.starts_with("version https://git-lfs")) return Failure{path + " is a Git LFS pointer. Run `git lfs pull`."};
  const std::string_view summed = file.substr(0, file.size() - kChecksumDigits);
  if (!summed.ends_with(kChecksumEntry) || file.ends_with(crc32Text(summed))) return Done{};
  return Failure{path + " is damaged: it fails its checksum. Export it again. If you changed it on purpose, remove " +
                 "tfue.checksum from its metadata."};
}

}  // namespace tfue
