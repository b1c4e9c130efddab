#include "Core/Files/AppendFile.h"

#include <cerrno>
#include <system_error>

#include "Core/Files/Files.h"

namespace tfue {

Result<AppendFile> AppendFile::create(const std::string& path, std::span<const std::byte> head) {
  const Status saved = saveFile(path, {reinterpret_cast<const std::uint8_t*>(head.data()), head.size()});
  if (!saved) return saved.failure();
  AppendFile file(path, openFile(path, "ab"));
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
