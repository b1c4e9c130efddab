#include "Core/Link/Token.h"

#include <cstdio>

#include "Core/Files/FileReader.h"
#include "Core/Files/Files.h"
#include "Core/Platform/System.h"
#include "Core/Platform/Win32.h"

#if !defined(_WIN32)
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace tfue {
namespace {

constexpr std::size_t kTokenBytes = 32;
constexpr std::size_t kLargestTokenFile = 1024;

// The draft gets its final name only if no other program was first, so no one ever reads half a token.
#if defined(_WIN32)

// LOCALAPPDATA's permissions, which the file inherits, admit only the user and administrators.
void createTokenFile(const std::string& path, const std::string& draft) {
  CreateDirectoryW(toWide(userFolder()).c_str(), nullptr);
  std::FILE* file = openFile(draft, "wb");
  if (file == nullptr) return;
  std::fputs(randomHex(kTokenBytes).c_str(), file);
  if (std::fclose(file) == 0) MoveFileW(toWide(draft).c_str(), toWide(path).c_str());
  DeleteFileW(toWide(draft).c_str());
}

#else

void createTokenFile(const std::string& path, const std::string& draft) {
  mkdir(userFolder().c_str(), 0700);
  const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return;
  const std::string token = randomHex(kTokenBytes);
  const bool isWhole = write(file, token.data(), token.size()) == static_cast<ssize_t>(token.size());
  if (close(file) == 0 && isWhole) {
    [[maybe_unused]] const int someoneWasFirst = link(draft.c_str(), path.c_str());
  }
  unlink(draft.c_str());
}

#endif

std::string readTokenFile(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const Result<std::string> contents = readFileStart(path, kLargestTokenFile);
  if (!contents) return {};
  std::string token = *contents;
  if (token.starts_with(kByteOrderMark)) token.erase(0, kByteOrderMark.size());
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
