#include "Core/Files/AppendFile.h"

#include <cerrno>
#include <system_error>

#include "Core/Files/Files.h"
#include "Core/Platform/Win32.h"

#if defined(_WIN32)
#include <share.h>
#endif

namespace tfue {

Result<AppendFile> AppendFile::create(const std::string& path, std::span<const std::byte> head) {
  const Status saved = saveFile(path, {reinterpret_cast<const std::uint8_t*>(head.data()), head.size()});
  if (!saved) return saved.failure();
#if defined(_WIN32)
  AppendFile file(path, _wfsopen(toWide(path).c_str(), L"ab", _SH_DENYNO));
#else
  AppendFile file(path, std::fopen(path.c_str(), "ab"));
#endif
  if (!file.file_) return file.lastFailure();
  return file;
}

Status AppendFile::append(std::span<const std::byte> bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) return lastFailure();
  return Done{};
}

Status AppendFile::flush() {
  if (std::fflush(file_.get()) != 0) return lastFailure();
  return Done{};
}

Failure AppendFile::lastFailure() const {
  const int code = errno;
  return {"Cannot write to " + path_ + ": " + std::generic_category().message(code) + "."};
}

}  // namespace tfue
