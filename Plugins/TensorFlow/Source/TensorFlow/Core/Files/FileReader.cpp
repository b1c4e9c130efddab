#include "Core/Files/FileReader.h"

#include <algorithm>
#include <cstdio>

#include "Core/Files/Files.h"
#include "Core/Platform/System.h"

namespace tfue {
namespace {

Result<std::string> readFilePart(const std::string& path, std::size_t count, bool isAtEnd) {
  std::FILE* file = openFile(path, "rb");
  if (file == nullptr) return Failure{lastSystemMessage()};
  const bool isPlaced = !isAtEnd || std::fseek(file, -static_cast<long>(count), SEEK_END) == 0;
  std::string bytes;
  char block[1 << 14];
  while (const std::size_t read = std::fread(block, 1, std::min(sizeof block, count - bytes.size()), file)) {
    bytes.append(block, read);
  }
  const bool isRead = isPlaced && std::ferror(file) == 0;
  Result<std::string> result = isRead ? Result(std::move(bytes)) : Failure{lastSystemMessage()};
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
