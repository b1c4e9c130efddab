#include "Core/Scripts/ScriptLink.h"

#include <algorithm>

namespace tfue {

ScriptLink::~ScriptLink() {
  releaseInterpreter();
  if (connection_) connection_->disconnect();
}

void ScriptLink::releaseInterpreter() {
  if (std::exchange(isCounted_, false)) --interpreter_->users;
}

void ScriptLink::advance(const ScriptOptions& options, Clock::time_point now) {
  if (!interpreter_) {
    const auto acquired =
        context_.interpreters.acquire(options.placement, {options.remoteAddress, options.remoteToken});
    if (!acquired) return;
    if (!*acquired) {
      loss_ = acquired->failure().message;
      return;
    }
    interpreter_ = **acquired;
    ++interpreter_->users;
    isCounted_ = true;
  }
  if (interpreter_->state() == Interpreter::State::Ready && !isConnecting_) connect();

  // The connection's end comes after the script's last words, and the interpreter's says why: wait for both.
  const bool hasEnded = interpreter_->state() == Interpreter::State::Ended;
  if (!hasEnded && !closeReason_) return;
  if (!verdictDeadline_) verdictDeadline_ = deadlineAfter(Seconds(hasEnded ? 0.5 : 5));
  if ((hasEnded && (closeReason_ || !connection_)) || now > *verdictDeadline_) {
    loss_ = hasEnded ? interpreter_->causeOfEnd() : "The link to Python was lost: " + *closeReason_ + ".";
    wasRestarted_ = interpreter_->isRestarting;
  }
}

void ScriptLink::connect() {
  isConnecting_ = true;
  interpreter_->connectScript(key_, [weak = weak_from_this()](Result<Greeted> greeted) {
    const std::shared_ptr<ScriptLink> self = weak.lock();
    if (!self) return;
    if (greeted) {
      self->open(std::move(*greeted));
    } else {
      self->closeReason_ = greeted.failure().message;
    }
  });
}

void ScriptLink::open(Greeted greeted) {
  hasOpened_ = true;
  connection_ = context_.switchboard.adopt(std::move(greeted), weak_from_this());
  connection_->send(owner_.openingFrame(interpreter_->plan().environment));
  owner_.onOpen();
  for (auto& [call, frame] : backlog_) connection_->send(std::move(frame));
  backlog_.clear();
}

void ScriptLink::send(CallId call, std::vector<std::byte> frame) {
  if (connection_) return connection_->send(std::move(frame));
  backlogBytes_ += frame.size();
  backlog_.emplace_back(call, std::move(frame));
}

bool ScriptLink::takeBack(CallId call) {
  const auto found = std::find_if(backlog_.begin(), backlog_.end(), [call](auto& held) { return held.first == call; });
  if (found == backlog_.end()) return false;
  backlogBytes_ -= found->second.size();
  backlog_.erase(found);
  return true;
}

void ScriptLink::signal(FrameKind kind, std::uint64_t id, std::string_view text, std::uint8_t flags) {
  if (connection_) interpreter_->signal({.kind = kind, .flags = flags, .id = id, .name = key_, .text = text});
}

}  // namespace tfue
