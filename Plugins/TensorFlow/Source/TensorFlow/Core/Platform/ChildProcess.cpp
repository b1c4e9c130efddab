#include "Core/Platform/ChildProcess.h"

#include <utility>

namespace tfue {

std::optional<std::string> ChildProcess::readLine(const std::function<bool()>& shouldKill) {
  constexpr std::size_t kLongestLine = 64 << 10;
  while (true) {
    const bool isToBeKilled = shouldKill && shouldKill();
    if (process_ == 0) return std::nullopt;
    if (isToBeKilled) kill();
    if (const std::size_t end = unread_.find('\n'); end != std::string::npos) {
      std::string line = unread_.substr(0, end > 0 && unread_[end - 1] == '\r' ? end - 1 : end);
      unread_.erase(0, end + 1);
      return line;
    }
    if (unread_.size() > kLongestLine) return std::exchange(unread_, {});

    // The end of the pipe is no sign: a grandchild may hold it open.
    const bool hadEnded = hasEnded();
    if (hadEnded) kill();
    char buffer[4096];
    const std::size_t count = readSome(buffer);
    unread_.append(buffer, count);
    if (count == 0 && hadEnded) {
      if (unread_.empty()) return std::nullopt;
      return std::exchange(unread_, {});
    }
  }
}

void OutputTail::add(const std::string& line) {
  constexpr std::size_t kKept = 4096;
  text_ += "\n" + line.substr(0, kKept / 2);
  if (text_.size() > kKept) text_.erase(0, text_.find('\n', text_.size() - kKept));
}

std::string OutputTail::quoted() const {
  return text_.empty() ? "" : " Its last output:" + text_;
}

}  // namespace tfue
