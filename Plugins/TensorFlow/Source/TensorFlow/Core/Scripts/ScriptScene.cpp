#include "Core/Scripts/Script.h"

namespace tfue {
namespace {

constexpr std::uint8_t kNobodyWaits = 1;  // On SceneRequest.

}  // namespace

/// Gives the greeting, or nothing for a script that has no scene.
std::string Script::openScene() {
  scene_.reset();
  tickCall_ = 0;
  std::shared_ptr<Scene> scene = isLive() ? listener_->scene() : nullptr;
  if (!scene) return "";
  const bool isRestricted = options_.placement == Placement::Remote && !options_.allowsRemoteScene;
  scene_ = std::make_shared<SceneSession>(std::move(scene), isRestricted,
                                          [this](const std::string& event) { sendSceneEvent(event); });
  return scene_->greeting();
}

void Script::sendSceneEvent(const std::string& event) {
  if (!isLive() || !link_) return;
  if (pending_.size() < kMostPendingCalls / 2) {  // The rest is for the game's own calls.
    submit({.kind = FrameKind::SceneEvent, .text = event}, {}, true);
    return;
  }
  const std::string text = options_.module + " is " + std::to_string(kMostPendingCalls / 2) +
                           " calls behind, so the events that it has bound are being dropped. A callback that reads "
                           "from the scene takes a frame.";
  if (!isRepeatedError(text)) queue({.name = "scene", .text = text});
}

// A request runs the game's code, which may do anything, so it waits until the sockets have been read. What the
// script says after it waits too, or a Blueprint would hear of a write before it was made.
void Script::onReply(Reply& reply) {
  if (reply.kind != FrameKind::SceneRequest && heldReplies_.empty()) return handleReply(reply);
  heldReplies_.push_back(std::move(reply));
  if (!std::exchange(isWaitingForScene_, true)) context_->waitingForScene.push_back(shared_from_this());
}

/// Serves one request, and passes on what was held behind it. False once there are no more.
bool Script::serveNextRequest() {
  bool hasServed = false;
  while (!heldReplies_.empty()) {
    const bool isRequest = heldReplies_.front().kind == FrameKind::SceneRequest;
    if (isRequest && hasServed) return true;
    Reply reply = std::move(heldReplies_.front());
    heldReplies_.pop_front();
    if (isRequest) {
      serveRequest(reply);
      hasServed = true;
    } else {
      handleReply(reply);
    }
  }
  isWaitingForScene_ = false;
  return false;
}

/// For when Python is lost: what it sent besides requests still counts.
void Script::dropRequests() {
  for (Reply& reply : std::exchange(heldReplies_, {})) handleReply(reply);
  scene_.reset();
}

void Script::serveRequest(const Reply& request) {
  if (!isLive()) return;  // End has already failed the request.
  SceneMessage reply{SceneMessage::Outcome::Failed, "The console has no component."};
  const std::shared_ptr<SceneSession> scene = scene_;  // The request may end the play.
  if (scene) {
    isServingScene_ = true;
    reply = scene->serve(request.text, request.tensors);
    isServingScene_ = false;
    if (scene->wantsTicks() && !std::exchange(isTicking_, true)) context_->ticking.push_back(shared_from_this());
  }
  if (!isLive() || !link_ || scene != scene_) return;
  if (request.flags == kNobodyWaits) {
    if (reply.outcome == SceneMessage::Outcome::Done) return;
    if (tickCall_ != 0 && isRepeatedError(request.name)) return;
    return queue({.name = "scene", .text = options_.module + ": " + reply.text + "\n" + request.name});
  }
  std::vector<std::byte> data;
  appendTensors(data, reply.recipes());
  if (const Status fits = validateFrameSize(kMaxNameSize, reply.text.size() + data.size()); !fits) {
    reply = {SceneMessage::Outcome::Failed, fits.failure().message};
    data.clear();
  }
  link_->signal(FrameKind::SceneReply, request.id, reply.text, static_cast<std::uint8_t>(reply.outcome), data);
}

/// False once the script wants no more. A tick is not among the pending calls, as nothing should wait for ticks to end.
bool Script::sendTick() {
  isTicking_ = isLive() && link_ && scene_ && scene_->wantsTicks();
  if (!isTicking_ || !isSetUp_ || tickCall_ != 0) return isTicking_;
  const std::optional<SceneMessage> tick = scene_->takeTick();
  if (!tick) return true;
  const Frame frame{.kind = FrameKind::Tick, .id = lastCall_ + 1, .text = tick->text};
  const std::vector<TensorRecipe> tensors = tick->recipes();
  if (const Status fits = validateFrameSize(0, frame.text.size() + encodedSize(tensors)); !fits) {
    queue({.name = "onTick", .text = "What the script watches is too large. " + fits.failure().message});
    return true;
  }
  tickCall_ = ++lastCall_;
  link_->send(frame, tensors);
  return true;
}

void Script::repeatHeldInput() {
  const std::shared_ptr<SceneSession> scene = scene_;
  if (!scene) return;
  isServingScene_ = true;
  scene->repeatHeldInput();
  isServingScene_ = false;
}

/// Whether the line that this traceback ends at has been reported lately. A tick would fail there in every frame.
bool Script::isRepeatedError(const std::string& text) {
  constexpr Seconds kQuietTime{10};
  if (Clock::now() > failedLinesExpire_) {
    failedLines_.clear();
    failedLinesExpire_ = deadlineAfter(kQuietTime);
  }
  const std::size_t line = text.rfind("  File \"");
  const std::size_t start = line == text.npos ? 0 : line;
  return !failedLines_.insert(text.substr(start, text.find('\n', start) - start)).second;
}

/// No Blueprint has asked for a tick or a bound event, so only their errors are heard.
void Script::hideOutcomeOfSceneCall(Reply& reply) {
  const bool isOutcome = reply.kind == FrameKind::Answer || reply.kind == FrameKind::Cancelled ||
                         reply.kind == FrameKind::Skipped || reply.kind == FrameKind::Error;
  if (!scene_ || (!isOutcome && reply.kind != FrameKind::Partial)) return;
  if (tickCall_ != 0 && reply.id == tickCall_) {
    if (isOutcome) tickCall_ = 0;
    if (reply.kind == FrameKind::Error && isRepeatedError(reply.text)) reply.kind = FrameKind::Skipped;
    resetStallWatch();
  }
  if (isOutcome && reply.kind != FrameKind::Error && isSceneEventCall(reply.id)) reply.kind = FrameKind::Skipped;
}

bool Script::isSceneEventCall(CallId call) const {
  const auto found = pending_.find(call);
  return found != pending_.end() && found->second.kind == FrameKind::SceneEvent;
}

}  // namespace tfue
