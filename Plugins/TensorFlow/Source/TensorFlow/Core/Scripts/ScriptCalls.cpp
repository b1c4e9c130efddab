#include <algorithm>

#include "Core/Link/TensorCodec.h"
#include "Core/Scripts/Script.h"

namespace tfue {
namespace {

constexpr std::size_t kMostHeldEvents = 100'000;

std::uint8_t flagsFor(ResultForm form) {
  return form == ResultForm::Tensor ? 1 : 0;
}

template <typename T>
TensorView viewOf(ElementType type, Shape shape, std::span<const T> values) {
  return {type, std::move(shape), std::as_bytes(values)};
}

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

std::string describeCall(const Frame& frame, std::span<const TensorRecipe> tensors) {
  constexpr std::size_t kShown = 200;
  std::string text(frame.kind == FrameKind::JsonInput ? "input" : frame.name);
  if (frame.kind == FrameKind::Train) return "begin training";
  if (!tensors.empty()) return "input of " + std::to_string(tensors[0].size) + " bytes";
  return text.append(" ").append(frame.text.substr(0, kShown)).append(frame.text.size() > kShown ? "..." : "");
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

CallId Script::sendAudio(const TensorRecipe& samples, std::uint32_t sampleRate) {
  return submit({.kind = FrameKind::AudioInput, .text = std::to_string(sampleRate)}, {&samples, 1});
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

CallId Script::callFunction(std::string_view name, std::string_view argument) {
  return finishIfBlocking(submit({.kind = FrameKind::Function, .name = name, .text = argument}));
}

Result<std::string> Script::callFunctionAndWait(std::string_view name, std::string_view argument) {
  const Frame frame{.kind = FrameKind::Function, .name = name, .text = argument};
  if (const Status admitted = admit(frame, {}); !admitted) {
    failCall(admitted.failure().message);
    return admitted.failure();
  }
  ScriptEvent event = await(submit(frame), false).value_or(ScriptEvent{.text = "The play has ended."});
  if (event.kind != EventKind::Error) return std::move(event.text);
  queue(event);
  return Failure{event.text};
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

Status Script::admit(const Frame& frame, std::span<const TensorRecipe> tensors) const {
  if (!isLive()) return Failure{"The play has ended."};
  if (!link_) return Failure{failure_};
  for (const TensorRecipe& tensor : tensors) {
    if (const Status valid = validate(tensor); !valid) return valid;
  }
  const std::size_t size = frame.text.size() + encodedSize(tensors);
  if (const Status fits = validateFrameSize(frame.name.size(), size); !fits) return fits;
  if (frame.kind == FrameKind::Wake) return Done{};  // There is at most one, and its loss would strand callbacks.
  if (pending_.size() < kMostPendingCalls && link_->queuedBytes() + size <= kMostQueuedBytes) return Done{};
  return Failure{"The queue of " + options_.module + " is full, with " + std::to_string(pending_.size()) +
                 " calls unanswered; it holds " + std::to_string(kMostPendingCalls) + " calls or " +
                 std::to_string(kMostQueuedBytes >> 20) + " MiB. Send the next call when a result has come."};
}

CallId Script::submit(Frame frame, std::span<const TensorRecipe> tensors, bool isOurs) {
  if (const Status admitted = admit(frame, tensors); !admitted) return failCall(admitted.failure().message);
  frame.id = ++lastCall_;
  link_->send(frame.id, encodeFrame(frame, tensors, link_->pool()));
  pending_.emplace_hint(pending_.end(), frame.id, PendingCall{frame.kind, std::string(frame.name), isOurs});
  if (frame.kind == FrameKind::Train) ++pendingTrainings_;
  if (options_.isVerbose && !isOurs)
    context_->log(LogLevel::Info, options_.module + ": " + describeCall(frame, tensors));
  return frame.id;
}

CallId Script::finishIfBlocking(CallId call) {
  if (!options_.isBlocking || !pending_.contains(call)) return call;
  const std::shared_ptr<Script> keepAlive = shared_from_this();
  const std::optional<ScriptEvent> event = await(call, true);
  if (event && isLive()) listener_->onScriptEvent(*event);
  return call;
}

/// Gives nothing if the call ends in no event, or goes on unwatched. `staysQueued` lets it do so during an install.
std::optional<ScriptEvent> Script::await(CallId call, bool staysQueued) {
  const std::shared_ptr<Script> keepAlive = shared_from_this();
  std::optional<ScriptEvent> event;
  pending_[call].waiter = &event;
  const bool isTrainingCall = pending_[call].kind == FrameKind::Train;
  const Clock::time_point setupDeadline = deadlineAfter(options_.setupTimeout);
  Clock::time_point deadline = setupDeadline;
  bool wasHeldUp = true;

  while (isLive()) {
    context_->advance();
    if (!pending_.contains(call) || !isLive()) break;
    const bool isHeldUp = pending_.contains(openCall_) || (options_.isBlocking && pendingTrainings_ > 0);
    if (std::exchange(wasHeldUp, isHeldUp) && !isHeldUp) deadline = deadlineAfter(options_.timeout);

    if (context_->interpreters.isInstalling() && link_->isUnused()) {
      if (!staysQueued) giveUp(call, "cannot be called while packages install. Wait for OnSetupComplete.");
      break;
    }
    if (Clock::now() > deadline) {
      const std::string limit = describe(isHeldUp ? options_.setupTimeout : options_.timeout);
      if (!isTrainingCall) giveUp(call, "did not answer within " + limit + ".");
      break;
    }
    if (context_->deliveries.size() > kMostHeldEvents) {
      if (!isTrainingCall)
        giveUp(call, "sent over " + std::to_string(kMostHeldEvents) + " events while the game waited.");
      break;
    }
    context_->waitForWork(deadline);
  }
  if (const auto found = pending_.find(call); found != pending_.end()) found->second.waiter = nullptr;
  return event;
}

void Script::giveUp(CallId call, const std::string& why) {
  PendingCall& pending = pending_[call];
  const std::string what = options_.module + (pending.kind == FrameKind::Function ? "." + pending.name : "");
  *pending.waiter = ScriptEvent{.call = call, .text = what + " " + why};
  pending.isGivenUp = true;
  if (link_->takeBack(call)) return finish(call, std::nullopt);
  link_->signal(FrameKind::Cancel, call);
  link_->signal(FrameKind::Inspect, 0, what + " " + why);
}

void Script::onAnswer(Message& message) {
  const auto found = pending_.find(message.id);
  if (found == pending_.end()) {
    if (message.kind == FrameKind::Error) queue({.text = std::move(message.text)});
    return;
  }
  const FrameKind call = found->second.kind;
  if (call != FrameKind::Train || options_.isBlocking) {
    stallDeadline_.reset();
    isStallReported_ = false;
  }
  if (message.kind == FrameKind::Skipped) return finish(message.id, std::nullopt);

  ScriptEvent event{.call = message.id, .text = std::move(message.text)};
  if (message.kind == FrameKind::Error) {
    event.name = std::move(message.name);
  } else if (message.data.empty()) {
    event.kind = resultKindOf(call);
    event.name = found->second.name;
    if (call == FrameKind::Open) isSetUp_ = hasBeenSetUp_ = true;
  } else if (const Result<TensorView> tensor = decodeTensor(message.data)) {
    event.kind = EventKind::InputResult;
    event.tensor = Tensor{tensor->type, tensor->shape, {tensor->bytes.begin(), tensor->bytes.end()}};
  } else {
    event.text = tensor.failure().message;
  }
  finish(message.id, std::move(event));
}

void Script::finish(CallId call, std::optional<ScriptEvent> event) {
  const PendingCall pending = std::move(pending_.extract(call).mapped());
  if (pending.kind == FrameKind::Train) --pendingTrainings_;
  if (!event || pending.isGivenUp) return;
  if (pending.waiter != nullptr) {
    *pending.waiter = std::move(event);
  } else {
    queue(std::move(*event));
  }
}

void Script::queue(ScriptEvent event) {
  if (!isLive()) return;
  context_->deliveries.emplace_back([self = shared_from_this(), queued = std::move(event)] {
    if (self->isLive()) self->listener_->onScriptEvent(queued);
  });
}

}  // namespace tfue
