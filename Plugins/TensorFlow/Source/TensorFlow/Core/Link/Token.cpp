#include "Core/Link/Token.h"

#include <cstdio>

#include "Core/Platform/System.h"
#include "Core/Platform/Win32.h"

#if defined(_WIN32)
#include <share.h>
#else
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace tfue {
namespace {

// The draft gets its final name only if no other program was first, so no one ever reads half a token.
#if defined(_WIN32)

std::FILE* openToRead(const std::string& path) {
  return _wfsopen(toWide(path).c_str(), L"rb", _SH_DENYNO);
}

// LOCALAPPDATA's permissions, which the file inherits, admit only the user and administrators.
void createTokenFile(const std::string& path, const std::string& draft) {
  CreateDirectoryW(toWide(userFolder()).c_str(), nullptr);
  std::FILE* file = _wfsopen(toWide(draft).c_str(), L"wb", _SH_DENYNO);
  if (file == nullptr) return;
  std::fputs(randomHex(32).c_str(), file);
  if (std::fclose(file) == 0) MoveFileW(toWide(draft).c_str(), toWide(path).c_str());
  DeleteFileW(toWide(draft).c_str());
}

#else

std::FILE* openToRead(const std::string& path) {
  return std::fopen(path.c_str(), "rb");
}

void createTokenFile(const std::string& path, const std::string& draft) {
  mkdir(userFolder().c_str(), 0700);
  const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return;
  const std::string token = randomHex(32);
  const bool isWhole = write(file, token.data(), token.size()) == static_cast<ssize_t>(token.size());
  if (close(file) == 0 && isWhole) {
    [[maybe_unused]] const int someoneWasFirst = link(draft.c_str(), path.c_str());
  }
  unlink(draft.c_str());
}

#endif

std::string readTokenFile(const std::string& path) {
  std::FILE* file = openToRead(path);
  if (file == nullptr) return {};
  std::string token(1024, '\0');
  token.resize(std::fread(token.data(), 1, token.size(), file));
  std::fclose(file);
  if (token.starts_with("\xEF\xBB\xBF")) token.erase(0, 3);
  token.erase(token.find_last_not_of(" \t\r\n") + 1);
  return token;
}

}  // namespace

Result<std::string> findToken(const std::string& given) {
  if (!given.empty()) return given;
  if (std::optional<std::string> named = environmentVariable("TFUE_TOKEN")) return *named;
  const std::string path = userFolder() + "/token";
  std::string token = readTokenFile(path);
  if (token.empty()) {
    createTokenFile(path, path + "." + randomHex(4));
    token = readTokenFile(path);
  }
  if (token.empty()) return Failure{"Cannot read or create the token file " + path + ". Set TFUE_TOKEN instead."};
  return token;
}

bool tokensMatch(std::string_view expected, std::string_view offered) {
  if (expected.size() != offered.size()) return false;
  int difference = 0;
  for (std::size_t index = 0; index < expected.size(); ++index) difference |= expected[index] ^ offered[index];
  return difference == 0;
}

}  // namespace tfue
