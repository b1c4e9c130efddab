#include "Core/Files/FileReader.h"

#include <algorithm>
#include <cstdio>

#include "Core/Platform/System.h"
#include "Core/Platform/Win32.h"

namespace tfue {
namespace {

Result<std::string> readFilePart(const std::string& path, std::size_t count, bool isAtEnd) {
#if defined(_WIN32)
  std::FILE* file = nullptr;
  _wfopen_s(&file, toWide(path).c_str(), L"rb");
#else
  std::FILE* file = std::fopen(path.c_str(), "rb");
#endif
  if (file == nullptr) return Failure{lastSystemMessage()};
  const bool isPlaced = !isAtEnd || std::fseek(file, -static_cast<long>(count), SEEK_END) == 0;
  std::string bytes;
  char block[1 << 14];
  while (const std::size_t read = std::fread(block, 1, (std::min)(sizeof block, count - bytes.size()), file)) {
    bytes.append(block, read);
  }
  Result<std::string> result = !isPlaced || std::ferror(file) ? Failure{lastSystemMessage()} : Result(std::move(bytes));
  std::fclose(file);
  return result;
}

}  // namespace

Result<std::string> readFileStart(const std::string& path, std::size_t count) {
  return readFilePart(path, count, false);
}

Result<std::string> readFileEnd(const std::string& path, std::size_t count) {
  return readFilePart(path, count, true);
}

}  // namespace tfue
