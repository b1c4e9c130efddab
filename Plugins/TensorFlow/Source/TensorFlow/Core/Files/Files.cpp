#include "Core/Files/Files.h"

#include <algorithm>
#include <cstdio>

#include "Core/Platform/System.h"
#include "Core/Platform/Win32.h"

#if defined(_WIN32)
#include <share.h>
#else
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace tfue {
namespace {

#if defined(_WIN32)

constexpr const char* kSeparators = "/\\";

void makeFolder(const std::string& path) {
  CreateDirectoryW(toWide(path).c_str(), nullptr);
}

Status writeAndReplace(const std::string& draft, const std::string& path, std::span<const std::uint8_t> bytes) {
  const std::wstring wideDraft = toWide(draft);
  const HANDLE file =
      CreateFileW(wideDraft.c_str(), GENERIC_WRITE, 0, nullptr, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (file == INVALID_HANDLE_VALUE) return Failure{lastSystemMessage()};
  unsigned long written = 0;
  const auto size = static_cast<unsigned long>(bytes.size());
  const bool isWritten = WriteFile(file, bytes.data(), size, &written, nullptr) && written == bytes.size();
  Status status = isWritten && FlushFileBuffers(file) ? Status(Done{}) : Failure{lastSystemMessage()};
  CloseHandle(file);
  if (status && !MoveFileExW(wideDraft.c_str(), toWide(path).c_str(), MOVEFILE_REPLACE_EXISTING)) {
    status = Failure{lastSystemMessage()};
  }
  if (!status) DeleteFileW(wideDraft.c_str());
  return status;
}

#else

constexpr const char* kSeparators = "/";

void makeFolder(const std::string& path) {
  mkdir(path.c_str(), 0777);
}

Status writeAndReplace(const std::string& draft, const std::string& path, std::span<const std::uint8_t> bytes) {
  struct stat old{};
  const bool isReplacing = stat(path.c_str(), &old) == 0;
  // A rename would ignore that the old file is read-only.
  if (isReplacing && access(path.c_str(), W_OK) != 0) return Failure{lastSystemMessage()};
  std::FILE* file = openFile(draft, "wbx");
  if (file == nullptr) return Failure{lastSystemMessage()};
  if (isReplacing) fchmod(fileno(file), old.st_mode & 0777);
  const bool isSaved = (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file) == 1) &&
                       std::fflush(file) == 0 && fsync(fileno(file)) == 0 &&
                       std::rename(draft.c_str(), path.c_str()) == 0;
  Status status = isSaved ? Status(Done{}) : Failure{lastSystemMessage()};
  std::fclose(file);
  if (!status) std::remove(draft.c_str());
  return status;
}

#endif

}  // namespace

std::FILE* openFile(const std::string& path, const char* mode) {
#if defined(_WIN32)
  return _wfsopen(toWide(path).c_str(), toWide(mode).c_str(), _SH_DENYNO);
#else
  return std::fopen(path.c_str(), mode);
#endif
}

Status saveFile(const std::string& path, std::span<const std::uint8_t> bytes) {
  std::string folder;
  for (std::size_t end = path.find_first_of(kSeparators); end != path.npos;
       end = path.find_first_of(kSeparators, end + 1)) {
    folder = path.substr(0, end + 1);
    makeFolder(folder);  // One that cannot be made shows when the file is opened.
  }
  const Status status = writeAndReplace(folder + "." + randomHex(6) + ".tmp", path, bytes);
  return status ? status : Failure{"Cannot save " + path + ": " + status.failure().message + "."};
}

}  // namespace tfue
