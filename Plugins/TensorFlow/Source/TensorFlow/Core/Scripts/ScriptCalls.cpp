#include <algorithm>

#include "Core/Scripts/Script.h"

namespace tfue {
namespace {

constexpr std::size_t kMostHeldEvents = 100'000;

std::uint8_t flagsFor(ResultForm form) {
  constexpr std::uint8_t kWantsTensor = 1;
  return form == ResultForm::Tensor ? kWantsTensor : std::uint8_t{0};
}

template <typename T>
TensorView viewOf(ElementType type, Shape shape, std::span<const T> values) {
  return {type, std::move(shape), std::as_bytes(values)};
}

// Names and sizes only: an argument may be a player's chat, or a key.
std::string describeCall(const Frame& frame, std::size_t size) {
  const std::string name(calledName(frame).substr(0, 200));
  switch (frame.kind) {
    case FrameKind::Train:
      return "begin training";
    case FrameKind::Save:
      return "save " + name;
    case FrameKind::Load:
      return "load " + name;
    case FrameKind::Function:
      return name + " with " + std::to_string(size) + " bytes";
    default:
      return "input of " + std::to_string(size) + " bytes";
  }
}

}  // namespace

CallId Script::sendJson(std::string_view json) {
  return finishIfBlocking(submit({.kind = FrameKind::JsonInput, .text = json}));
}

// Python builds the list fastest from a palette, as it then need not make a float for each pixel.
CallId Script::sendTexture(const ImageView& image, bool invert) {
  if (const Status valid = validate(image); !valid) return failCall(valid.failure().message);
  std::vector<std::uint16_t> indices(image.width * image.height);
  toGreyIndices(image, indices);
  const std::vector<float> palette = greyPalette(invert);
  const TensorRecipe tensors[] = {
      viewOf<std::uint16_t>(ElementType::UInt16,
                            {static_cast<std::int64_t>(image.height), static_cast<std::int64_t>(image.width)}, indices),
      viewOf<float>(ElementType::Float32, {std::ssize(palette)}, palette)};
  return finishIfBlocking(submit({.kind = FrameKind::TextureInput}, tensors));
}

CallId Script::sendTensor(const TensorRecipe& tensor, ResultForm form) {
  return finishIfBlocking(submit({.kind = FrameKind::TensorInput, .flags = flagsFor(form)}, {&tensor, 1}));
}

CallId Script::sendFloatArray(std::span<const float> values, ResultForm form) {
  const TensorRecipe tensor = viewOf(ElementType::Float32, {std::ssize(values)}, values);
  return finishIfBlocking(submit({.kind = FrameKind::FloatArrayInput, .flags = flagsFor(form)}, {&tensor, 1}));
}

void Script::streamTensor(const TensorView& tensor) {
  hasLatestOfStream_ = pending_.contains(streamCall_);
  if (!hasLatestOfStream_) {
    const TensorRecipe copy = tensor;
    streamCall_ = submit({.kind = FrameKind::TensorInput}, {&copy, 1});
    return;
  }
  latestOfStream_.type = tensor.type;
  latestOfStream_.shape = tensor.shape;
  latestOfStream_.bytes.assign(tensor.bytes.begin(), tensor.bytes.end());
}

void Script::sendLatestOfStream() {
  if (hasLatestOfStream_ && !pending_.contains(streamCall_)) streamTensor(latestOfStream_.view());
}

CallId Script::callFunction(std::string_view name, std::string_view argument, std::span<const NamedTensor> tensors,
                            ResultForm form) {
  std::string names(name);
  std::vector<TensorRecipe> recipes;
  for (const NamedTensor& each : tensors) {
    names.append(1, '\0').append(each.name);
    recipes.push_back(each.tensor);
  }
  return finishIfBlocking(
      submit({.kind = FrameKind::Function, .flags = flagsFor(form), .name = names, .text = argument}, recipes));
}

Result<std::string> Script::callFunctionAndWait(std::string_view name, std::string_view argument) {
  const Frame frame{.kind = FrameKind::Function, .name = name, .text = argument};
  Result<std::size_t> admitted = admit(frame, {});
  if (isServingScene_) {
    admitted = Failure{"The game cannot wait for " + options_.module + "." + std::string(name) +
                       " inside a function that this script has called. Use the async node."};
  }
  if (!admitted) {
    failCall(admitted.failure().message);
    return admitted.failure();
  }
  ScriptEvent event = await(submit(frame), false).value_or(ScriptEvent{.text = "The play has ended."});
  if (event.kind == EventKind::FunctionResult) return std::move(event.text);
  const Failure failure{event.kind == EventKind::Cancelled ? "The call was cancelled." : event.text};
  queue(std::move(event));
  return failure;
}

CallId Script::beginTraining() {
  return finishIfBlocking(submit({.kind = FrameKind::Train}));
}

CallId Script::saveModel(std::string_view name) {
  return finishIfBlocking(submit({.kind = FrameKind::Save, .name = name}));
}

CallId Script::loadModel(std::string_view name) {
  return finishIfBlocking(submit({.kind = FrameKind::Load, .name = name}));
}

CallId Script::failCall(std::string message) {
  queue({.call = ++lastCall_, .text = std::move(message)});
  return lastCall_;
}

/// Gives the size of the call's content.
Result<std::size_t> Script::admit(const Frame& frame, std::span<const TensorRecipe> tensors) const {
  if (!isLive()) return Failure{"The play has ended."};
  if (!link_) return Failure{failure_};
  for (const TensorRecipe& tensor : tensors) {
    if (const Status valid = validate(tensor); !valid) return valid.failure();
  }
  const std::size_t size = frame.text.size() + encodedSize(tensors);
  if (const Status fits = validateFrameSize(frame.name.size(), size); !fits) return fits.failure();
  if (frame.kind == FrameKind::Wake) return size;  // There is at most one, and its loss would strand callbacks.
  if (pending_.size() < kMostPendingCalls && pendingBytes_ + size <= kMostPendingBytes) return size;
  return Failure{"The queue of " + options_.module + " is full, with " + std::to_string(pending_.size()) +
                 " calls unanswered; it holds " + std::to_string(kMostPendingCalls) + " calls or " +
                 std::to_string(kMostPendingBytes >> 20) + " MiB. Send the next call when a result has come."};
}

CallId Script::submit(Frame frame, std::span<const TensorRecipe> tensors, bool isInternal) {
  const Result<std::size_t> size = admit(frame, tensors);
  if (!size) return failCall(size.failure().message);
  frame.id = ++lastCall_;
  link_->send(frame, tensors);
  pending_.append(frame.id, {frame.kind, std::string(calledName(frame)), *size, isInternal});
  pendingBytes_ += *size;
  if (frame.kind == FrameKind::Train) ++pendingTrainings_;
  if (options_.isVerbose && !isInternal && context_->admitCallToLog()) {
    context_->log(LogLevel::Info, options_.module + ": " + describeCall(frame, *size));
  }
  return frame.id;
}

CallId Script::finishIfBlocking(CallId call) {
  if (!options_.isBlocking || isServingScene_ || !pending_.contains(call)) return call;
  const std::shared_ptr<Script> keepAlive = shared_from_this();
  std::optional<ScriptEvent> outcome = await(call, true);
  if (!outcome || !isLive()) return call;

  // Its partial results were held with the other events, and must come before its end.
  std::vector<ScriptEvent> events = context_->deliveries.takeEventsOf(*this, call);
  events.push_back(std::move(*outcome));
  for (const ScriptEvent& event : events) deliver(event);
  return call;
}

/// Gives nothing if the call ends in no event, or goes on unwatched. `staysQueued` lets it do so during an install.
std::optional<ScriptEvent> Script::await(CallId call, bool staysQueued) {
  const std::shared_ptr<Script> keepAlive = shared_from_this();
  std::optional<ScriptEvent> event;
  pending_[call].waiter = &event;
  const bool isTrainingCall = pending_[call].kind == FrameKind::Train;
  Clock::time_point deadline = deadlineAfter(options_.setupTimeout);
  bool wasHeldUp = true;
  bool wasPaused = false;

  while (isLive()) {
    context_->advance();
    if (!context_->waitingForScene.empty()) context_->serveNextRequest();
    if (event || !pending_.contains(call) || !isLive()) break;

    // The time limit starts afresh when the call is no longer held up, and when a debugger lets the script go on.
    const bool isHeldUp = pending_.contains(openCall_) || isHeldUpByTraining();
    const Seconds limit = isHeldUp ? options_.setupTimeout : options_.timeout;
    const bool isPausedNow = isPaused();
    if ((wasHeldUp && !isHeldUp) || wasPaused || isPausedNow) deadline = deadlineAfter(limit);
    wasHeldUp = isHeldUp;
    wasPaused = isPausedNow;

    if (context_->interpreters.isInstalling() && link_->isUnused()) {
      if (!staysQueued) timeOut(call, "cannot be called while packages install. Wait for OnSetupComplete.");
      break;
    }
    if (Clock::now() > deadline) {
      if (!isTrainingCall) timeOut(call, "did not answer within " + describe(limit) + ".");
      break;
    }
    if (context_->deliveries.size() > kMostHeldEvents) {
      const std::string why = "sent over " + std::to_string(kMostHeldEvents) + " events while the game waited.";
      if (!isTrainingCall) timeOut(call, why);
      break;
    }
    if (context_->waitingForScene.empty()) context_->waitForWork(deadline);
  }
  if (const auto found = pending_.find(call); found != pending_.end()) found->second.waiter = nullptr;
  return event;
}

void Script::timeOut(CallId call, const std::string& why) {
  const PendingCall& pending = pending_[call];
  const std::string text =
      options_.module + (pending.kind == FrameKind::Function ? "." + pending.name : "") + " " + why;
  link_->signal(FrameKind::Inspect, 0, text);
  giveUp(call, {.call = call, .text = text});
}

}  // namespace tfue
