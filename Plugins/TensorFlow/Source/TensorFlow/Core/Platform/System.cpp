#include "Core/Platform/System.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <random>
#include <system_error>

#include "Core/Platform/Win32.h"

namespace tfue {

#if defined(_WIN32)

std::wstring toWide(std::string_view utf8) {
  std::wstring wide(utf8.size(), L'\0');
  const int size = static_cast<int>(utf8.size());
  wide.resize(static_cast<std::size_t>(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), size, wide.data(), size)));
  return wide;
}

std::string toUtf8(std::wstring_view wide) {
  std::string utf8(wide.size() * 3, '\0');
  const int size = static_cast<int>(wide.size());
  utf8.resize(static_cast<std::size_t>(
      WideCharToMultiByte(CP_UTF8, 0, wide.data(), size, utf8.data(), size * 3, nullptr, nullptr)));
  return utf8;
}

std::optional<std::string> environmentVariable(const std::string& name) {
  const std::wstring wideName = toWide(name);
  std::wstring value(GetEnvironmentVariableW(wideName.c_str(), nullptr, 0), L'\0');
  if (value.size() <= 1) return std::nullopt;
  value.resize(GetEnvironmentVariableW(wideName.c_str(), value.data(), static_cast<DWORD>(value.size())));
  return toUtf8(value);
}

std::string systemMessage(int code) {
  std::wstring text(512, L'\0');
  text.resize(FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr,
                             static_cast<DWORD>(code), 0, text.data(), static_cast<DWORD>(text.size()), nullptr));
  text.erase(text.find_last_not_of(L" .\r\n") + 1);
  return text.empty() ? "system error " + std::to_string(code) : toUtf8(text);
}

std::string lastSystemMessage() {
  return systemMessage(static_cast<int>(GetLastError()));
}

Seconds threadCpuTime() {
  FILETIME created, ended, kernel, user;
  GetThreadTimes(GetCurrentThread(), &created, &ended, &kernel, &user);
  const auto seconds = [](FILETIME time) { return (time.dwHighDateTime * 4294967296.0 + time.dwLowDateTime) / 1e7; };
  return Seconds(seconds(kernel) + seconds(user));
}

#else

Seconds threadCpuTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

std::optional<std::string> environmentVariable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::string systemMessage(int code) {
  return std::generic_category().message(code);
}

std::string lastSystemMessage() {
  return systemMessage(errno);
}

#endif

Clock::time_point deadlineAfter(Seconds duration) {
  const Seconds bounded = std::clamp<Seconds>(duration, Seconds(0), std::chrono::hours(24 * 365));
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(bounded);
}

std::string describe(Seconds duration) {
  char text[32];
  std::snprintf(text, sizeof text, "%g s", duration.count());
  return text;
}

std::string userFolder() {
  if (std::optional<std::string> named = environmentVariable("TFUE_HOME")) return *named;
#if defined(_WIN32)
  return environmentVariable("LOCALAPPDATA").value_or(".") + "/tfue";
#else
  return environmentVariable("HOME").value_or(".") + "/.tfue";
#endif
}

std::string randomHex(std::size_t count) {
  std::random_device device;
  std::string text;
  while (text.size() < 2 * count) {
    char word[9];
    std::snprintf(word, sizeof word, "%08x", device());
    text += word;
  }
  text.resize(2 * count);
  return text;
}

}  // namespace tfue
