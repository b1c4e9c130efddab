#include "Core/Python/Interpreter.h"

#include "Core/Link/Token.h"
#include "Core/Platform/ChildProcess.h"

namespace tfue {
namespace {

constexpr std::string_view kAddressPrefix = "tfue-address\t";
constexpr Seconds kLongestSilence{15};  // As in tfue/server/listening.py.

/// How Python finds the memory: its name on Windows, else the descriptor that it has there.
std::string memoryName(const SharedMemory* memory, int file) {
  if (memory == nullptr) return {};
  return memory->name().empty() ? std::to_string(file) : memory->name();
}

}  // namespace

Interpreter::Interpreter(Switchboard& switchboard, HostListener& listener, Plan plan)
    : switchboard_(switchboard), listener_(listener), plan_(std::move(plan)), session_(randomHex(16)) {}

void Interpreter::start(const std::string& reason) {
  switchboard_.runInBackground([self = shared_from_this(), reason] {
    if (const std::optional<std::string> cause = self->launch(reason)) {
      self->switchboard_.post([self, cause] { self->end(*cause); });
    }
  });
}

std::optional<std::string> Interpreter::launch(std::string reason) {
  if (plan_.placement == Placement::Remote) {
    const Result<std::string> token = findToken(plan_.remote.token);
    if (!token) return token.failure().message;
    return connect({plan_.remote.address, *token}, "");
  }

  if (Result<std::unique_ptr<SharedMemory>> memory = SharedMemory::create(TensorPool::kSize)) {
    memory_ = std::move(*memory);
  } else {
    listener_.onLog(LogLevel::Warning,
                    "Tensors will be copied, as memory cannot be shared: " + memory.failure().message);
  }
  const std::string& python = plan_.environment.python;
  if (plan_.placement == Placement::Embedded) {
    const Result<RuntimeAddress> runtime = startEmbeddedRuntime(plan_.environment, plan_.startScript);
    if (runtime) {
      listener_.onLog(LogLevel::Info, "Python runs embedded in this process: " + python);
      return connect(*runtime, memoryName(memory_.get(), memory_ ? memory_->file() : -1));
    }
    reason = runtime.failure().message;
  }
  const std::string because = reason.empty() ? "" : ", because " + reason;
  listener_.onLog(LogLevel::Info, "Python runs in a child process" + because + ": " + python);
  return runChild();
}

std::string Interpreter::runChild() {
  isChild_ = true;
  const std::string token = randomHex(32);
  const auto graceMilliseconds = std::chrono::duration_cast<std::chrono::milliseconds>(plan_.grace).count();
  const Result<std::unique_ptr<ChildProcess>> child = ChildProcess::start(
      {plan_.environment.python, "-I", "-Xutf8", plan_.startScript, std::to_string(graceMilliseconds)}, token + "\n",
      memory_ ? memory_->file() : -1);
  if (!child) return child.failure().message;

  OutputTail output;
  bool isConnected = false;
  const auto shouldKill = [&] {
    const bool givesUp = shouldGiveUp();  // Read first, as `detach` sets it last.
    if (isDetached_) (*child)->release();
    return givesUp;
  };
  while (const std::optional<std::string> line = (*child)->readLine(shouldKill)) {
    if (!isConnected && line->starts_with(kAddressPrefix)) {
      const RuntimeAddress runtime{line->substr(kAddressPrefix.size()), token};
      if (const auto cause = connect(runtime, memoryName(memory_.get(), ChildProcess::kSharedFile))) return *cause;
      isConnected = true;
      continue;
    }
    output.add(*line);
    listener_.onLog(LogLevel::Info, *line);
    while (switchboard_.isFull() && !shouldGiveUp()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  if (isDetached_) return {};
  return "The Python process " + (*child)->wait().description + "." + output.quoted();
}

std::optional<std::string> Interpreter::connect(const RuntimeAddress& runtime, const std::string& memory) {
  const Frame hello{.name = session_, .data = std::as_bytes(std::span(memory))};
  Result<Greeted> greeted = greet(runtime.address, runtime.token, hello, [this] { return shouldGiveUp(); });
  if (!greeted) return "Cannot connect to Python at " + runtime.address + ": " + greeted.failure().message;
  // Not on a script's connection, whose data may rightly wait for as long as its worker is busy.
  if (plan_.placement == Placement::Remote) greeted->socket.failAfterSilence(kLongestSilence);

  switchboard_.post([self = shared_from_this(), runtime, shared = std::make_shared<Greeted>(std::move(*greeted))] {
    if (self->isAbandoned_ || self->state_ != State::Starting) return;
    self->state_ = State::Ready;
    self->runtime_ = runtime;
    self->control_ = self->switchboard_.adopt(std::move(*shared), self);
    if (self->memory_) self->pool_ = std::make_shared<TensorPool>(std::move(self->memory_));
  });
  return std::nullopt;
}

void Interpreter::connectScript(const std::string& key, std::function<void(Result<Greeted>)> then) {
  switchboard_.runInBackground([self = shared_from_this(), runtime = runtime_, key, then = std::move(then)] {
    const std::string name = self->session_ + "/" + key;
    auto greeted = std::make_shared<Result<Greeted>>(
        greet(runtime.address, runtime.token, {.name = name}, [&self] { return self->shouldGiveUp(); }));
    self->switchboard_.post([then, greeted] { then(std::move(*greeted)); });
  });
}

void Interpreter::signal(const Frame& frame) {
  if (control_) control_->send(encodeFrame(frame));
}

void Interpreter::retire() {
  if (retireDeadline_) return;
  retireDeadline_ = deadlineAfter(kRetireTimeout);
  if (state_ == State::Ready) {
    signal({.kind = FrameKind::End});
  } else {
    abandon("Python was not needed any more.");
  }
}

void Interpreter::abandonIfOverdue(bool leavesSaves) {
  if (!retireDeadline_ || state_ == State::Ended || Clock::now() <= *retireDeadline_) return;
  if (isSaving_ && leavesSaves && canOutliveHost()) return detach();
  if (isSaving_ && Clock::now() - *retireDeadline_ < kLongestSave) return;
  abandon("Python did not end when it was asked to.");
}

void Interpreter::abandon(const std::string& cause) {
  isAbandoned_ = true;
  end(cause);
}

void Interpreter::detach() {
  isDetached_ = true;
  abandon("Python was left to finish a save.");
}

void Interpreter::end(const std::string& cause) {
  if (state_ == State::Ended) return;
  state_ = State::Ended;
  causeOfEnd_ = cause;
  if (control_) std::exchange(control_, nullptr)->disconnect();
  pool_.reset();
}

void Interpreter::onMessage(Message& message) {
  if (message.kind == FrameKind::Log) listener_.onLog(static_cast<LogLevel>(message.flags), message.text);
  if (message.kind == FrameKind::Saving) {
    isSaving_ = message.flags != 0;
    if (retireDeadline_) retireDeadline_ = deadlineAfter(kRetireTimeout);
  }
  if (message.kind == FrameKind::Paused) isPaused_ = message.flags != 0;
  if (message.kind == FrameKind::Refusal) abandon(message.text);  // A remote host says how its Python ended.
}

void Interpreter::onClosed(const std::string& reason) {
  if (isChild_) {
    isAbandoned_ = true;  // It is dying or dead; its thread reports how.
  } else {
    abandon("The link to Python at " + runtime_.address + " was lost: " + reason + ".");
  }
}

}  // namespace tfue
