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
      [this, progress] { deliveries.add().task = [this, progress] { listener_.onInstallProgress(progress); }; });
}

void HostContext::log(LogLevel level, std::string text) {
  deliveries.add().task = [this, level, line = std::move(text)] { listener_.onLog(level, line); };
}

void HostContext::onLostWork(const std::string& text) {
  deliveries.add().task = [this, text] { listener_.onLostWork(text); };
}

std::shared_ptr<ScriptChannel> HostContext::channelFor(const ScriptOptions& options, PlayId play) {
  for (const std::weak_ptr<ScriptChannel>& each : channels_) {
    std::shared_ptr<ScriptChannel> channel = each.lock();
    if (channel && channel->serves(options, play)) return channel;
  }
  std::erase_if(channels_, [](const auto& each) { return each.expired(); });
  auto channel = std::make_shared<ScriptChannel>(*this, options, play);
  channels_.push_back(channel);
  return channel;
}

void HostContext::advance() {
  const Clock::time_point now = Clock::now();
  for (const std::weak_ptr<ScriptChannel>& each : channels_) {
    if (const std::shared_ptr<ScriptChannel> channel = each.lock()) channel->advance(now);
  }
  // A script that floods is held back, and the frame rate is not. There is always room for an answer to each component.
  constexpr std::size_t kMostMessagesAFrame = 1024;
  constexpr std::size_t kMostHeldReplies = 16384;
  const auto isFarBehind = [](const std::shared_ptr<Script>& script) {
    return script->heldReplies_.size() > kMostHeldReplies;
  };
  if (std::none_of(waitingForScene.begin(), waitingForScene.end(), isFarBehind)) {
    switchboard.runPosted(kMostMessagesAFrame + scripts.size() + 2 * ticking.size());
  }
  if (now >= nextReview_) reviewScripts(now);
  if (now >= nextCallLog_) renewCallLog(now);
  flush();
  interpreters.advance();
}

void HostContext::serveNextRequest() {
  std::shared_ptr<Script> script = std::move(waitingForScene.front());
  waitingForScene.pop_front();
  if (script->serveNextRequest()) waitingForScene.push_back(std::move(script));
}

void HostContext::sendTicks() {
  std::erase_if(ticking, [](const std::shared_ptr<Script>& script) { return !script->sendTick(); });
  // By index, as this runs the game's code.
  for (std::size_t index = 0; index < ticking.size(); ++index) {
    const std::shared_ptr<Script> script = ticking[index];
    script->repeatHeldInput();
  }
}

void HostContext::flush() {
  for (const std::weak_ptr<ScriptChannel>& each : channels_) {
    if (const std::shared_ptr<ScriptChannel> channel = each.lock()) channel->flush();
  }
}

void HostContext::reviewScripts(Clock::time_point now) {
  nextReview_ = now + std::chrono::milliseconds(100);
  for (const std::shared_ptr<Script>& script : scripts) {
    script->advance(now);
    if (!script->isLive()) endedScripts.push_back(script.get());
    if (script->link_ && !(script->isLive() && script->link_->hasOpened())) reviewScriptsSoon();
  }
  endedScripts.clear();
  std::erase_if(scripts, [](const std::shared_ptr<Script>& script) { return script->isFinished(); });
}

void HostContext::renewCallLog(Clock::time_point now) {
  if (callsToLog_ > kMostLoggedCallsASecond) {
    log(LogLevel::Info, std::to_string(callsToLog_ - kMostLoggedCallsASecond) + " more calls were not logged.");
  }
  callsToLog_ = 0;
  nextCallLog_ = now + std::chrono::seconds(1);
}

void HostContext::waitForWork(Clock::time_point deadline) {
  constexpr Seconds kTimerStep{0.02};  // Deadlines pass without a post.
  switchboard.waitForPosts(std::min(deadline, deadlineAfter(kTimerStep)));
}

}  // namespace tfue
