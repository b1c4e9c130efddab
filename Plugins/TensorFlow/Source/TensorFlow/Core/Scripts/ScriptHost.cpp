#include "Core/Scripts/ScriptHost.h"

#include <algorithm>

#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

// Where tfue/shipping puts it.
#if defined(_WIN32)
constexpr const char* kStagedOnnxRuntime = "/Binaries/Win64/OnnxRuntime/onnxruntime.dll";
#else
constexpr const char* kStagedOnnxRuntime = "/Binaries/Linux/OnnxRuntime/libonnxruntime.so";
#endif

}  // namespace

ScriptHost::ScriptHost(PythonSettings settings, HostListener& listener)
    : context_(std::make_unique<HostContext>(std::move(settings), listener)) {}

void ScriptHost::configure(PythonSettings settings) {
  if (context_) context_->interpreters.configure(std::move(settings));
}

bool ScriptHost::isPlaying() const {
  // From the newest, as a new level's components come after all those that it has ended.
  return std::any_of(context_->scripts.rbegin(), context_->scripts.rend(),
                     [](const auto& script) { return script->isLive() && script->play_ != kNoPlay; });
}

std::shared_ptr<Script> ScriptHost::beginPlay(ScriptOptions options, ScriptListener& listener) {
  if (context_ && !isPlaying()) {
    ++play_;
    context_->interpreters.refresh();
  }
  return startScript(std::move(options), listener, play_);
}

std::shared_ptr<Script> ScriptHost::startScript(ScriptOptions options, ScriptListener& listener, PlayId play) {
  auto script = std::make_shared<Script>(context_.get(), std::move(options), listener, play);
  if (!context_) return script;
  context_->interpreters.forgetFailure();
  context_->scripts.push_back(script);
  script->start();
  return script;
}

void ScriptHost::tick() {
  if (!context_) return;
  context_->advance();
  if (console_ && isConsoleOutdated() && context_->deliveries.empty()) {
    std::exchange(console_, nullptr)->endPlay();
  }
  deliverEvents();
  serveScene();
  if (!context_) return;
  context_->sendTicks();
  context_->flush();
}

// What a listener causes is for later. A listener may also shut the host down.
void ScriptHost::deliverEvents() {
  const std::size_t count = context_->deliveries.size();
  for (std::size_t index = 0; index < count && context_ && !context_->deliveries.empty(); ++index) {
    const Delivery next = context_->deliveries.take();
    if (next.script) {
      next.script->deliver(next.event);
    } else {
      next.task();
    }
  }
}

// A script's events and requests keep their order, so that it is heard before it destroys its actor.
void ScriptHost::serveScene() {
  constexpr Seconds kBudget{0.004};
  if (!context_ || context_->waitingForScene.empty()) return;
  const Clock::time_point deadline = deadlineAfter(kBudget);
  do {
    context_->serveNextRequest();
    deliverEvents();
  } while (context_ && !context_->waitingForScene.empty() && Clock::now() < deadline);
}

bool ScriptHost::isConsoleOutdated() const {
  if (!console_->link_) return true;
  const Interpreter* interpreter = console_->link_->interpreter();
  return interpreter != nullptr && context_->interpreters.isOutdated(*interpreter);
}

bool ScriptHost::waitForEvents(Seconds timeout) {
  const Clock::time_point deadline = deadlineAfter(timeout);
  while (context_) {
    if (context_->deliveries.empty()) context_->advance();
    if (!context_->deliveries.empty() || !context_->waitingForScene.empty()) return true;
    if (Clock::now() > deadline) break;
    context_->waitForWork(deadline);
  }
  return false;
}

void ScriptHost::preload() {
  callConsole("preload", "");
}

std::optional<Result<std::string>> ScriptHost::findOnnxRuntime(Seconds timeout) {
  if (!context_) return Failure{"The game is ending."};
  Interpreters& interpreters = context_->interpreters;
  if (!std::exchange(isFindingOnnxRuntime_, true) && !isPlaying()) interpreters.refresh();
  if (interpreters.settings().isPackaged) return interpreters.settings().projectFolder + kStagedOnnxRuntime;
  const Clock::time_point deadline = deadlineAfter(timeout);
  while (interpreters.environment() == nullptr) {
    if (interpreters.isInstalling() || Clock::now() >= deadline) return std::nullopt;
    context_->waitForWork(deadline);
    context_->advance();
  }
  isFindingOnnxRuntime_ = false;
  const Result<PythonEnvironment>& environment = *interpreters.environment();
  if (!environment) return Failure{"ONNX Runtime comes with the project's packages. " + environment.failure().message};
  if (!environment->onnxRuntime.empty()) return environment->onnxRuntime;
  return Failure{"The project's Python has no ONNX Runtime. Add onnxruntime to its packages."};
}

void ScriptHost::runConsole(std::string_view line) {
  callConsole("run", line);
}

void ScriptHost::callConsole(std::string_view function, std::string_view argument) {
  if (!context_) return;
  if (!console_ && !isPlaying()) context_->interpreters.refresh();
  if (!console_) console_ = startScript({.module = "console", .shouldTrain = false}, *this, kNoPlay);
  console_->submit({.kind = FrameKind::Function, .name = function, .text = argument}, {}, true);
}

void ScriptHost::onScriptEvent(const ScriptEvent& event) {
  if (event.kind == EventKind::Error) context_->log(LogLevel::Error, event.text);
}

void ScriptHost::restartPython() {
  if (!context_) return;
  if (console_) std::exchange(console_, nullptr)->endPlay();
  context_->interpreters.restartChildren();
  context_->interpreters.forgetFailure();
  for (const std::shared_ptr<Script>& script : context_->scripts) {
    if (script->isLive() && !script->link_) script->start();  // Its Python had already died.
  }
}

void ScriptHost::tickWhile(const std::function<bool()>& isBusy, Seconds timeout) {
  const Clock::time_point deadline = deadlineAfter(timeout);
  tick();
  while (isBusy() && Clock::now() < deadline) {
    context_->waitForWork(deadline);
    tick();
  }
}

void ScriptHost::waitForSaves() {
  const auto canBeLeft = [this](const Script& script) {
    return context_->interpreters.settings().leavesSavesToChild && script.isSaving(Clock::now()) &&
           script.link_->interpreter()->canOutliveHost();
  };
  const auto isAwaited = [&](const auto& script) {
    if (script->isPaused() && context_->interpreters.settings().isEditor) return false;  // Its user has quit.
    return script->isFinishing(Clock::now()) && script->link_->hasOpened() && !canBeLeft(*script);
  };
  tickWhile([&] { return ranges::any_of(context_->scripts, isAwaited); }, kLongestSave);
  for (const std::shared_ptr<Script>& script : context_->scripts) {
    if (!canBeLeft(*script)) continue;
    context_->log(LogLevel::Info, script->options_.module + " goes on saving after the game has ended.");
    script->link_->interpreter()->detach();
    script->link_.reset();
  }
}

void ScriptHost::shutdown() {
  if (!context_) return;
  std::vector<std::shared_ptr<Script>>& scripts = context_->scripts;
  Interpreters& interpreters = context_->interpreters;
  console_.reset();
  for (const std::shared_ptr<Script>& script : scripts) script->endPlay();

  const auto isFinishing = [](const auto& script) { return script->isFinishing(Clock::now()); };
  tickWhile([&] { return !interpreters.isInstalling() && ranges::any_of(scripts, isFinishing); },
            interpreters.settings().grace);
  waitForSaves();
  tick();  // Asks for the stacks of those that have not stopped.
  for (const std::shared_ptr<Script>& script : scripts) {
    if (script->link_ && !script->link_->hasOpened()) script->link_.reset();
  }
  interpreters.retireAll();
  tickWhile([&] { return !interpreters.isEmpty(); }, kLongestSave + 2 * Interpreter::kRetireTimeout);

  for (const std::shared_ptr<Script>& script : scripts) script->link_.reset();
  context_.reset();
  protectExitFromEmbeddedPython();
}

}  // namespace tfue
