#include "Core/Scripts/Script.h"
#include "Core/Scripts/Speaker.h"

namespace tfue {
namespace {

EventKind resultKindOf(FrameKind call) {
  switch (call) {
    case FrameKind::Open:
      return EventKind::SetupComplete;
    case FrameKind::Function:
      return EventKind::FunctionResult;
    case FrameKind::Train:
      return EventKind::TrainingComplete;
    case FrameKind::Save:
      return EventKind::Saved;
    case FrameKind::Load:
      return EventKind::Loaded;
    default:
      return EventKind::InputResult;
  }
}

bool isCancellable(FrameKind call) {
  return call != FrameKind::Open && call != FrameKind::Wake && call != FrameKind::SceneEvent;
}

/// A result is one tensor and no text, or a text with the binary values that it refers to.
ScriptEvent resultEvent(EventKind kind, const std::string& name, Reply& reply) {
  ScriptEvent event{kind, reply.id, name, std::move(reply.text)};
  if (event.text.empty() && !reply.tensors.empty()) {
    event.tensor = std::move(reply.tensors.front());
  } else {
    event.attachments = std::move(reply.tensors);
  }
  return event;
}

}  // namespace

bool Script::isPending(CallId call) const {
  const auto found = pending_.find(call);
  return found != pending_.end() && !found->second.isGivenUp;
}

bool Script::cancel(CallId call) {
  if (!isLive() || !isPending(call)) return false;
  const PendingCall pending = pending_[call];
  if (!isCancellable(pending.kind)) return false;
  if (pending.waiter == nullptr) cancelling_.insert(call);
  giveUp(call, {.kind = EventKind::Cancelled, .call = call, .name = pending.name});
  if (pending.kind == FrameKind::Train) stopTraining();
  if (speaker_) speaker_->onCancel(call);
  return true;
}

void Script::cancelAll() {
  hasLatestOfStream_ = false;
  cancelWhere([](FrameKind kind) { return kind != FrameKind::Train && kind != FrameKind::Save; });
}

void Script::cancelWhere(bool (*isChosen)(FrameKind)) {
  std::vector<CallId> calls;
  for (const auto& [call, pending] : pending_) {
    if (isChosen(pending.kind)) calls.push_back(call);
  }
  // The last first, or Python would start a waiting call as soon as the running one had made way.
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) cancel(*call);
}

/// Ends the call in this event. It stays pending until Python has finished it, so that the limits hold.
void Script::giveUp(CallId call, ScriptEvent event) {
  const auto found = pending_.find(call);
  PendingCall& pending = found->second;
  if (link_->takeBack(call)) return finish(found, &event);
  link_->signal(FrameKind::Cancel, call);
  pending.isGivenUp = true;
  ++givenUpCalls_;
  if (pending.waiter != nullptr) {
    *pending.waiter = std::move(event);
  } else {
    queue(std::move(event));
  }
}

void Script::onAnswer(Reply& reply) {
  const auto found = pending_.find(reply.id);
  if (found == pending_.end()) {
    if (reply.kind == FrameKind::Error) queue({.name = std::move(reply.name), .text = std::move(reply.text)});
    if (reply.kind == FrameKind::Answer && reply.id == 0) onReloaded();
    return;
  }
  const PendingCall& pending = found->second;
  if (pending.kind != FrameKind::Train || options_.isBlocking) resetStallWatch();
  if (reply.kind == FrameKind::Answer) {
    if (pending.kind == FrameKind::Open) isSetUp_ = hasBeenSetUp_ = true;
    ScriptEvent result = resultEvent(resultKindOf(pending.kind), pending.name, reply);
    finish(found, &result);
  } else if (reply.kind == FrameKind::Error) {
    if (pending.isGivenUp && isLive()) context_->log(LogLevel::Error, reply.text);
    ScriptEvent error{EventKind::Error, reply.id, std::move(reply.name), std::move(reply.text)};
    finish(found, &error);
  } else {
    ScriptEvent cancelled{EventKind::Cancelled, reply.id, pending.name};
    finish(found, reply.kind == FrameKind::Cancelled ? &cancelled : nullptr);
  }
  sendLatestOfStream();
}

void Script::onPartialResult(Reply& reply) {
  const auto found = pending_.find(reply.id);
  if (found == pending_.end() || found->second.isGivenUp) return;
  if (found->second.kind != FrameKind::Train) resetStallWatch();
  queue(resultEvent(EventKind::PartialResult, found->second.name, reply));
}

/// With no event, the call ends in silence.
void Script::finish(PendingCalls::iterator call, ScriptEvent* event) {
  const PendingCall pending = pending_.take(call);
  pendingBytes_ -= pending.size;
  if (pending.kind == FrameKind::Train) --pendingTrainings_;
  if (pending.isGivenUp) {
    --givenUpCalls_;
  } else if (event != nullptr && pending.waiter != nullptr) {
    *pending.waiter = std::move(*event);
  } else if (event != nullptr) {
    queue(std::move(*event));
  }
}

void Script::queue(ScriptEvent&& event) {
  if (!isLive()) return;
  Delivery& delivery = context_->deliveries.add();
  delivery.script = shared_from_this();
  delivery.event = std::move(event);
}

void Script::deliver(const ScriptEvent& event) {
  if (event.kind == EventKind::PartialResult && cancelling_.contains(event.call)) return;
  if (event.kind == EventKind::Cancelled) cancelling_.erase(event.call);
  if (!isLive()) return;
  if (speaker_) speaker_->onScriptEvent(event);
  listener_->onScriptEvent(event);
}

}  // namespace tfue
