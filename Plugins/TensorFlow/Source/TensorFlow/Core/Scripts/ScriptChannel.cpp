#include "Core/Scripts/ScriptChannel.h"

#include <cstring>

namespace tfue {
namespace {

// With these a few components' calls can be answered within the frame, and a crowd's still cost few writes.
constexpr int kImmediateWrites = 2;

// Half of what an id has room for, which leaves numbers for those that have chosen the channel and not yet joined.
constexpr std::uint64_t kMostMembers = 1 << 23;

}  // namespace

ScriptChannel::ScriptChannel(HostContext& context, ScriptOptions options, PlayId play)
    : context_(context), options_(std::move(options)), play_(play), key_(randomHex(4)) {}

ScriptChannel::~ScriptChannel() {
  if (connection_) connection_->disconnect();
}

bool ScriptChannel::serves(const ScriptOptions& options, PlayId play) const {
  if (loss_ || closeReason_ || joined_ >= kMostMembers) return false;
  if (interpreter_ && (!interpreter_->isInService() || context_.interpreters.isOutdated(*interpreter_))) return false;
  return play == play_ && options.placement != Placement::OwnProcess && options.module == options_.module &&
         options.placement == options_.placement && options.remoteAddress == options_.remoteAddress &&
         options.remoteToken == options_.remoteToken && options.tensorFlowMode == options_.tensorFlowMode;
}

void ScriptChannel::connect() {
  if (loss_ || isConnecting_) return;
  if (!interpreter_) {
    const std::optional<Result<std::shared_ptr<Interpreter>>> acquired =
        context_.interpreters.acquire(options_.placement, {options_.remoteAddress, options_.remoteToken});
    if (!acquired) return;
    if (!*acquired) {
      loss_ = acquired->failure().message;
      return;
    }
    interpreter_ = **acquired;
  }
  if (interpreter_->state() != Interpreter::State::Ready) return;
  isConnecting_ = true;
  pool_ = interpreter_->pool();
  interpreter_->connectScript(key_, [weak = weak_from_this()](Result<Greeted> greeted) {
    const std::shared_ptr<ScriptChannel> self = weak.lock();
    if (!self) return;
    if (greeted) {
      self->connection_ = self->context_.switchboard.adopt(std::move(*greeted), weak);
    } else {
      self->closeReason_ = greeted.failure().message;
    }
  });
}

void ScriptChannel::advance(Clock::time_point now) {
  flush();
  writesThisFrame_ = 0;
  if (!interpreter_ || loss_) return;

  // The connection's end comes after the script's last messages, and the interpreter's end says why: wait for both.
  const bool hasEnded = interpreter_->state() == Interpreter::State::Ended;
  if (!hasEnded && !closeReason_) return;
  if (!lossDeadline_) lossDeadline_ = deadlineAfter(Seconds(hasEnded ? 0.5 : 5));
  const bool haveBothEnded = hasEnded && (closeReason_ || !connection_);
  if (haveBothEnded || now > *lossDeadline_) {
    loss_ = hasEnded ? interpreter_->causeOfEnd() : "The link to Python was lost: " + *closeReason_ + ".";
    context_.reviewScriptsSoon();
  }
}

void ScriptChannel::flush() {
  outbox_.drain([this](std::vector<std::byte> frames) { connection_->send(std::move(frames)); });
}

std::uint64_t ScriptChannel::join(Member& member) {
  // Python's one worker reads the connection itself, and would leave the newcomer waiting for as long as it is busy.
  if (joined_ == 1) signal(FrameKind::Share, 0);
  members_[++joined_] = &member;
  return joined_ << kCallBits;
}

void ScriptChannel::send(CallOutbox::Position& position, const Frame& call, std::span<const TensorRecipe> tensors) {
  outbox_.add(position, call, tensors, pool_.get());
  if (outbox_.hasBatchedMethods() || writesThisFrame_ >= kImmediateWrites) return;
  ++writesThisFrame_;
  flush();
}

void ScriptChannel::signal(FrameKind kind, std::uint64_t id, std::string_view text, std::uint8_t flags,
                           std::span<const std::byte> data) {
  interpreter_->signal({.kind = kind, .flags = flags, .id = id, .name = key_, .text = text, .data = data});
}

void ScriptChannel::onMessage(Message& message) {
  if (message.kind == FrameKind::Batched) {
    return outbox_.batchCallsOf(static_cast<FrameKind>(message.flags), std::move(message.name));
  }
  // First, as a lent tensor must go back even if its component has gone.
  Result<std::vector<SharedTensor>> tensors = decodeTensors(std::move(message.data), pool_.get());
  if (tensors && message.kind == FrameKind::BatchAnswer) return deliverRows(message, *tensors);
  Reply reply;
  if (tensors) {
    reply = {message.kind, message.flags, 0, std::move(message.name), std::move(message.text), std::move(*tensors)};
  } else {
    reply.text = tensors.failure().message;
  }
  deliver(message.id, reply);
}

void ScriptChannel::deliver(std::uint64_t id, Reply& reply) {
  reply.id = id & ((std::uint64_t{1} << kCallBits) - 1);
  if (const auto found = members_.find(id >> kCallBits); found != members_.end()) found->second->onReply(reply);
}

// The first tensor holds the calls' ids. Their results are the lines of the text, or the rows of the second tensor.
void ScriptChannel::deliverRows(const Message& batch, const std::vector<SharedTensor>& tensors) {
  const std::size_t count = tensors.empty() ? 0 : tensors[0].bytes.size() / sizeof(std::uint64_t);
  const bool hasRows = tensors.size() > 1 && !tensors[1].shape.empty();
  std::string_view lines = batch.text;
  for (std::size_t index = 0; index < count; ++index) {
    Reply reply{.kind = FrameKind::Answer};
    if (hasRows) {
      const SharedTensor& rows = tensors[1];
      const std::size_t size = rows.bytes.size() / count;
      reply.tensors.push_back(
          {{rows.type, Shape(rows.shape.begin() + 1, rows.shape.end()), rows.bytes.subspan(index * size, size)},
           rows.owner});
    } else {
      reply.text = lines.substr(0, lines.find('\n'));
      lines.remove_prefix(std::min(lines.size(), reply.text.size() + 1));
    }
    std::uint64_t id = 0;
    std::memcpy(&id, tensors[0].bytes.data() + index * sizeof id, sizeof id);
    deliver(id, reply);
  }
}

}  // namespace tfue
