#include "Core/Files/FileVersion.h"

#include "Core/Platform/Win32.h"

#if !defined(_WIN32)
#include <sys/stat.h>
#endif

namespace tfue {

FileVersion fileVersion(const std::string& path) {
#if defined(_WIN32)
  WIN32_FILE_ATTRIBUTE_DATA found{};
  if (!GetFileAttributesExW(toWide(path).c_str(), GetFileExInfoStandard, &found)) return {};
  return {found.ftLastWriteTime.dwHighDateTime, found.ftLastWriteTime.dwLowDateTime, found.nFileSizeLow};
#else
  struct stat found{};
  if (stat(path.c_str(), &found) != 0) return {};
#if defined(__APPLE__)
  const timespec time = found.st_mtimespec;
#else
  const timespec time = found.st_mtim;
#endif
  const auto nanoseconds =
      static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + static_cast<std::uint64_t>(time.tv_nsec);
  return {nanoseconds, static_cast<std::uint64_t>(found.st_ino), static_cast<std::uint64_t>(found.st_size)};
#endif
}

}  // namespace tfue
