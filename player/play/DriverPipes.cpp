#include "play/DriverPipes.h"

#include <fcntl.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "Core/Link/TensorCodec.h"
#include "FrameInput.h"

#if defined(_WIN32)
#include <io.h>
#else
#include <unistd.h>
#endif

namespace tfue::player {
namespace {

#if defined(_WIN32)
constexpr const char* kEmptyInput = "NUL";

int takeOver(int file) {
  const int copy = _dup(file);
  _setmode(copy, _O_BINARY);
  return copy;
}
#else
constexpr const char* kEmptyInput = "/dev/null";

int takeOver(int file) {
  std::signal(SIGPIPE, SIG_IGN);  // A driver that dies must not cut a save short.
  return fcntl(file, F_DUPFD_CLOEXEC, 0);
}
#endif

unsigned chunkOf(std::size_t size) {
  return static_cast<unsigned>(std::min<std::size_t>(size, 1 << 20));
}

}  // namespace

DriverPipes::DriverPipes() {
  const int input = takeOver(0);
  const int output = takeOver(1);
  dup2(open(kEmptyInput, O_RDONLY), 0);
  dup2(2, 1);
  std::thread([input, inbox = inbox_] { readCommands(input, *inbox); }).detach();
  writer_ = std::thread([this, output] { writeReports(output); });
}

DriverPipes::~DriverPipes() {
  {
    const std::lock_guard lock(outboxMutex_);
    isClosing_ = true;
  }
  outboxChanged_.notify_all();
  writer_.join();
}

void DriverPipes::readCommands(int file, Inbox& inbox) {
  FrameReader reader;
  std::vector<Message> held;
  bool isHolding = false;
  while (true) {
    const Result<std::optional<Frame>> frame = readFrame(file, reader);
    if (!frame || !*frame) break;
    const Message& command = held.emplace_back(**frame);
    if (command.name == "hold") isHolding = true;
    if (command.name == "release") isHolding = false;
    if (isHolding) continue;
    const std::lock_guard lock(inbox.mutex);
    std::move(held.begin(), held.end(), std::back_inserter(inbox.commands));
    held.clear();
  }
  const std::lock_guard lock(inbox.mutex);
  inbox.hasEnded = true;
}

std::optional<std::vector<Message>> DriverPipes::takeCommands() {
  const std::lock_guard lock(inbox_->mutex);
  if (inbox_->hasEnded && inbox_->commands.empty()) return std::nullopt;
  return std::exchange(inbox_->commands, {});
}

void DriverPipes::report(std::string_view kind, std::uint64_t component, const ScriptEvent& event) {
  std::vector<TensorRecipe> tensors(event.attachments.begin(), event.attachments.end());
  if (event.tensor) tensors.emplace_back(*event.tensor);
  const std::uint64_t numbers[] = {event.call, event.name.size()};
  const std::span<const std::byte> name = std::as_bytes(std::span(event.name));

  const std::lock_guard lock(outboxMutex_);
  const std::size_t start = outbox_.size();
  appendFrame(outbox_, {FrameKind::Player, 0, component, kind, event.text, std::as_bytes(std::span(numbers))});
  outbox_.insert(outbox_.end(), name.begin(), name.end());
  appendTensors(outbox_, tensors);
  finishFrame(outbox_, start);
  if (!hasFrames_) outboxChanged_.notify_all();
}

void DriverPipes::endLastFrame() {
  const std::lock_guard lock(outboxMutex_);
  hasFrames_ = false;
}

void DriverPipes::endFrame() {
  constexpr std::size_t kMostUnwritten = 16 << 20;
  std::unique_lock lock(outboxMutex_);
  if (!outbox_.empty()) outboxChanged_.notify_all();
  outboxChanged_.wait(lock, [this] { return outbox_.size() < kMostUnwritten; });
}

void DriverPipes::writeReports(int file) {
  while (true) {
    std::unique_lock lock(outboxMutex_);
    outboxChanged_.wait(lock, [this] { return !outbox_.empty() || isClosing_; });
    if (outbox_.empty()) return;
    const std::vector<std::byte> bytes = std::exchange(outbox_, {});
    lock.unlock();
    outboxChanged_.notify_all();
    for (std::span<const std::byte> rest = bytes; !rest.empty();) {
      const auto count = write(file, rest.data(), chunkOf(rest.size()));
      if (count <= 0) break;
      rest = rest.subspan(static_cast<std::size_t>(count));
    }
  }
}

}  // namespace tfue::player
