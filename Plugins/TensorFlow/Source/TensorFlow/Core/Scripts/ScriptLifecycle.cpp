#include <algorithm>

#include "Core/Scripts/Script.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

constexpr std::uint8_t kOnlyIfScriptWants = 1;  // On Train.
constexpr std::uint8_t kOnlyIfBusy = 1;         // On Inspect.
constexpr Seconds kReconnectDelay{1};
constexpr Seconds kTimeAfterSave{1};
constexpr Seconds kTimeAfterPause{1};

}  // namespace

Script::Script(HostContext* context, ScriptOptions options, ScriptListener& listener, PlayId play)
    : context_(context), options_(std::move(options)), listener_(context ? &listener : nullptr), play_(play) {}

void Script::start() {
  link_ = std::make_unique<ScriptLink>(context_->channelFor(options_, play_), static_cast<ScriptLink::Owner&>(*this));
  context_->reviewScriptsSoon();
  openCall_ = ++lastCall_;
  lastStop_ = 0;
  pending_[openCall_] = {.kind = FrameKind::Open, .isInternal = isLossReported_};
  if (!hasBeenSetUp_) trainIfScriptWants();
}

void Script::trainIfScriptWants() {
  if (options_.shouldTrain) submit({.kind = FrameKind::Train, .flags = kOnlyIfScriptWants}, {}, true);
}

std::vector<std::byte> Script::openingFrame(const PythonEnvironment& environment) {
  const PythonSettings& settings = context_->interpreters.settings();
  std::string fields;
  const auto add = [&fields](const char* key, const std::string& value) {
    fields.append(key).append("=").append(value).append(1, '\0');
  };
  add("module", options_.module);
  add("play", play_ == kNoPlay ? "" : std::to_string(play_));
  add("tensorflow_mode", options_.tensorFlowMode);
  add("retrain", options_.shouldRetrain ? "1" : "");
  add("blocking", options_.isBlocking ? "1" : "");
  add("watch", settings.reloadsScripts ? "1" : "");
  add("restart", options_.isRestart ? "1" : "");
  add("scene", openScene());
  if (options_.placement != Placement::Remote) {
    add("project", settings.projectFolder);
    add("scripts", settings.scriptsFolder);
    for (const std::string& variable : environment.variables) add("env", variable);
  }
  return encodeFrame({.kind = FrameKind::Open, .id = openCall_, .text = fields});
}

void Script::onOpen() {
  isLossReported_ = false;
  pending_[openCall_].isInternal = false;
  if (lastStop_ != 0) sendStopSignal();
}

void Script::onReloaded() {
  failedLines_.clear();
  isSetUp_ = true;
  queue({.kind = EventKind::SetupComplete});
  if (isLive()) trainIfScriptWants();
}

void Script::stopTraining() {
  if (isLive()) sendStop(FrameKind::Stop);
}

void Script::endPlay() {
  if (!isLive()) return;
  listener_ = nullptr;
  scene_.reset();
  hasLatestOfStream_ = false;
  context_->reviewScriptsSoon();
  const auto isAccepted = [](const auto& entry) {
    return entry.second.kind != FrameKind::Open && entry.second.kind != FrameKind::Train;
  };
  if (link_ && !link_->hasOpened() && !ranges::any_of(pending_, isAccepted)) link_.reset();
  sendStop(FrameKind::End);
}

// A stop travels twice. The signal overtakes the calls; the copy among them orders it against a later Train.
void Script::sendStop(FrameKind kind) {
  if (!link_) return;
  // While the worker is stuck, a stop each frame must not fill the queue. With no call in between, one copy serves.
  const bool repeatsLast = kind == FrameKind::Stop && lastStop_ == lastCall_;
  lastStop_ = ++lastCall_;
  if (!repeatsLast) link_->send({.kind = kind, .id = lastStop_});
  if (link_->hasOpened()) sendStopSignal();
}

void Script::sendStopSignal() {
  link_->signal(isLive() ? FrameKind::Stop : FrameKind::End, lastStop_);
  if (!isLive() || !stopDeadline_) stopDeadline_ = deadlineAfter(context_->interpreters.settings().grace);
  if (!isLive()) saveDeadline_ = deadlineAfter(kLongestSave);
}

bool Script::isFinishing(Clock::time_point now) const {
  if (isLive() || !link_) return false;
  const bool isWithinGrace = stopDeadline_ && now < *stopDeadline_;
  return !link_->hasOpened() || isWithinGrace || isSaving(now);
}

bool Script::isSaving(Clock::time_point now) const {
  return link_ && reportsSaving_ && now < saveDeadline_;
}

bool Script::isPaused() const {
  return link_ && link_->interpreter() != nullptr && link_->interpreter()->isPaused();
}

// A new play must not load a model that the last one is still saving.
bool Script::mustWaitForEarlierScript(Clock::time_point now) const {
  return ranges::any_of(context_->endedScripts, [&](const Script* earlier) {
    if (!earlier->isFinishing(now) || earlier->play_ == kNoPlay) return false;
    return earlier->play_ != play_ || earlier->options_.module == options_.module;
  });
}

void Script::advance(Clock::time_point now) {
  if (!link_) return;
  if (hasPythonFinished_) return link_.reset();
  if (link_->isUnused() && (now < reconnectAfter_ || mustWaitForEarlierScript(now))) return;
  link_->advance();
  if (link_->loss()) return onLoss();
  if (link_->hasOpened()) watchDeadlines(now);
}

void Script::watchDeadlines(Clock::time_point now) {
  if (isPaused()) {
    const Seconds grace = context_->interpreters.settings().grace;
    stallDeadline_.reset();
    if (stopDeadline_) stopDeadline_ = deadlineAfter(std::max(grace, kTimeAfterPause));
    if (!isLive() && isSetUp_ && !std::exchange(isPauseReported_, true)) {
      context_->log(LogLevel::Info, options_.module + " ends once the debugger lets it continue.");
    }
    return;
  }
  if (stopDeadline_ && now > *stopDeadline_) onStopOverdue(now);
  watchForStall(now);
}

void Script::onStopOverdue(Clock::time_point now) {
  if (isSaving(now)) {
    if (std::exchange(isLongSaveReported_, true)) return;
    context_->log(LogLevel::Info, options_.module + " is still saving, and gets up to " + describe(kLongestSave) + ".");
    return;
  }
  stopDeadline_.reset();
  if (!isLive() && reportsSaving_) {
    context_->onLostWork(options_.module + " is still saving " + describe(kLongestSave) +
                         " after EndPlay, and is waited for no longer.");
  }
  const auto isStoppedTraining = [this](const auto& entry) {
    return entry.second.kind == FrameKind::Train && entry.first < lastStop_;
  };
  if (!isLive() || ranges::any_of(pending_, isStoppedTraining)) {
    link_->signal(FrameKind::Inspect, 0,
                  options_.module + " has not stopped within " + describe(context_->interpreters.settings().grace) +
                      ". Training should look at shouldStop after each batch.");
  }
  if (!isLive()) link_->releaseInterpreter();
}

void Script::watchForStall(Clock::time_point now) {
  const bool awaitsAnswer = pending_.size() > pendingTrainings_;
  const bool awaitsTick = tickCall_ != 0 && !isHeldUpByTraining();
  if (isStallReported_ || (!awaitsAnswer && !awaitsTick)) return;
  const Seconds limit = context_->interpreters.settings().stallReport;
  if (!stallDeadline_) stallDeadline_ = deadlineAfter(limit);
  if (now <= *stallDeadline_) return;
  isStallReported_ = true;
  const std::string warning = options_.module + " has not answered for " + describe(limit) + ", and is still running.";
  link_->signal(FrameKind::Inspect, 0, warning, kOnlyIfBusy);
}

void Script::resetStallWatch() {
  stallDeadline_.reset();
  isStallReported_ = false;
}

void Script::onLoss() {
  dropRequests();
  failure_ = *link_->loss();
  const bool wasRestarted = link_->interpreter() != nullptr && link_->interpreter()->isRestarting;
  if (!isLive() && (pendingCalls() > 0 || reportsSaving_) && link_->hasOpened() && play_ != kNoPlay) {
    context_->onLostWork(options_.module + " was cut short after EndPlay. " + failure_);
  }
  link_.reset();
  isSetUp_ = false;
  hasLatestOfStream_ = false;
  reportsSaving_ = false;
  stallDeadline_.reset();
  stopDeadline_.reset();

  while (!pending_.empty()) {
    const auto& [call, pending] = *pending_.begin();
    const bool isSilent = pending.isInternal || pending.isGivenUp;
    if (!isSilent) isLossReported_ = true;
    ScriptEvent error{.call = call, .name = "load", .text = failure_};
    finish(pending_.begin(), isSilent ? nullptr : &error);
  }
  if (!std::exchange(isLossReported_, true)) queue({.name = "load", .text = failure_});

  if (isLive() && (wasRestarted || options_.placement == Placement::Remote)) {
    reconnectAfter_ = deadlineAfter(wasRestarted ? Seconds(0) : kReconnectDelay);
    start();
  }
}

void Script::handleReply(Reply& reply) {
  hideOutcomeOfSceneCall(reply);
  switch (reply.kind) {
    case FrameKind::Error:
      if (!isLive()) context_->onLostWork(reply.text);
      return onAnswer(reply);
    case FrameKind::Answer:
    case FrameKind::Skipped:
    case FrameKind::Cancelled:
      return onAnswer(reply);
    case FrameKind::Partial:
      if (!isSceneEventCall(reply.id)) onPartialResult(reply);
      return;
    case FrameKind::Event:
    case FrameKind::Progress:
      return queue({reply.kind == FrameKind::Event ? EventKind::Custom : EventKind::TrainingProgress, 0,
                    std::move(reply.name), std::move(reply.text), std::nullopt, std::move(reply.tensors)});
    case FrameKind::Log:
      return context_->log(static_cast<LogLevel>(reply.flags), std::move(reply.text));
    case FrameKind::WakeRequest:
      if (isLive()) submit({.kind = FrameKind::Wake}, {}, true);
      return;
    case FrameKind::Saving:
      reportsSaving_ = reply.flags != 0;
      // What follows a save, such as the end of its thread, needs a moment too.
      if (stopDeadline_) stopDeadline_ = std::max(*stopDeadline_, deadlineAfter(kTimeAfterSave));
      return;
    case FrameKind::Finished:
      hasPythonFinished_ = !isLive();
      return;
    default:
      return;
  }
}

}  // namespace tfue
