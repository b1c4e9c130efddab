#include "Core/Scripts/ScriptLink.h"

namespace tfue {

ScriptLink::~ScriptLink() {
  releaseInterpreter();
  if (hasOpened()) channel_->leave(firstId_);
}

void ScriptLink::releaseInterpreter() {
  if (std::exchange(isCounted_, false)) --interpreter()->users;
}

void ScriptLink::advance() {
  if (hasOpened()) return;
  channel_->connect();
  if (interpreter() != nullptr && !std::exchange(hasBegun_, true)) {
    ++interpreter()->users;
    isCounted_ = true;
  }
  if (channel_->isOpen() && !loss()) open();
}

void ScriptLink::open() {
  firstId_ = channel_->join(owner_);
  const auto sendAsOurs = [this](std::vector<std::byte> frame) {
    addToFrameId(frame, firstId_);
    channel_->sendEncoded(position_, frame);
  };
  sendAsOurs(owner_.openingFrame(interpreter()->plan().environment));
  owner_.onOpen();
  for (auto& [call, frame] : backlog_) sendAsOurs(std::move(frame));
  backlog_.clear();
}

void ScriptLink::send(Frame call, std::span<const TensorRecipe> tensors) {
  if (hasOpened()) {
    call.id += firstId_;
    channel_->send(position_, call, tensors);
  } else {
    appendFrame(backlog_[call.id], call, tensors, nullptr);
  }
}

bool ScriptLink::takeBack(CallId call) {
  return backlog_.erase(call) > 0;
}

void ScriptLink::signal(FrameKind kind, CallId id, std::string_view text, std::uint8_t flags,
                        std::span<const std::byte> data) {
  if (hasOpened()) channel_->signal(kind, firstId_ + id, text, flags, data);
}

}  // namespace tfue
