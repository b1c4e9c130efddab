#include "Core/Scripts/HostContext.h"

#include <algorithm>

#include "Core/Scripts/Script.h"

namespace tfue {

HostContext::HostContext(PythonSettings settings, HostListener& listener)
    : interpreters(switchboard, *this, std::move(settings)), listener_(listener) {}

void HostContext::onLog(LogLevel level, const std::string& text) {
  switchboard.post([this, level, text] { log(level, text); }, text.size());
}

void HostContext::onInstallProgress(const InstallProgress& progress) {
  switchboard.post(
      [this, progress] { deliveries.emplace_back([this, progress] { listener_.onInstallProgress(progress); }); });
}

void HostContext::log(LogLevel level, std::string text) {
  deliveries.emplace_back([this, level, line = std::move(text)] { listener_.onLog(level, line); });
}

void HostContext::advance() {
  constexpr std::size_t kMostMessagesAFrame = 1024;  // A script that floods is held back, and the frame rate is not.
  switchboard.runPosted(kMostMessagesAFrame);
  const Clock::time_point now = Clock::now();
  for (const std::shared_ptr<Script>& script : scripts) script->advance(now);
  std::erase_if(scripts, [](const std::shared_ptr<Script>& script) { return script->isFinished(); });
  interpreters.advance();
}

void HostContext::waitForWork(Clock::time_point deadline) {
  constexpr Seconds kTimerStep{0.02};  // Deadlines pass without a post.
  switchboard.waitForPosts(std::min(deadline, deadlineAfter(kTimerStep)));
}

}  // namespace tfue
