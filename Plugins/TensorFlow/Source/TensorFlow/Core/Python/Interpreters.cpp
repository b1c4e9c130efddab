#include "Core/Python/Interpreters.h"

namespace tfue {

/// Passes the bootstrap's messages on, noting when it starts to install.
class Interpreters::InstallWatcher final : public HostListener {
 public:
  explicit InstallWatcher(Interpreters& owner) : owner_(owner) {}

  void onLog(LogLevel level, const std::string& text) override { owner_.listener_.onLog(level, text); }
  void onInstallProgress(const InstallProgress& progress) override {
    owner_.isInstalling_ = progress.state != InstallProgress::State::Failed;
    owner_.listener_.onInstallProgress(progress);
  }

 private:
  Interpreters& owner_;
};

Interpreters::Interpreters(Switchboard& switchboard, HostListener& listener, PythonSettings settings)
    : switchboard_(switchboard), listener_(listener), settings_(std::move(settings)), nextSettings_(settings_) {}

void Interpreters::refresh() {
  if (nextSettings_ != settings_ || !settings_.usePythonAsIs) isStale_ = true;
  settings_ = nextSettings_;
}

void Interpreters::forgetFailure() {
  if (environment_ && !*environment_ && !isPreparing_) isStale_ = true;
}

void Interpreters::prepareEnvironment() {
  isStale_ = false;
  isPreparing_ = true;
  switchboard_.runInBackground([this, settings = settings_] {
    InstallWatcher watcher(*this);
    const Result<PythonEnvironment> found =
        runBootstrap(settings, watcher, [this] { return switchboard_.isClosing(); });
    if (isInstalling_.exchange(false)) {
      using State = InstallProgress::State;
      listener_.onInstallProgress(found ? InstallProgress{State::Succeeded, 1.0, "The packages and models are ready."}
                                        : InstallProgress{State::Failed, std::nullopt, found.failure().message});
    }
    switchboard_.post([this, found] {
      environment_ = found;
      isPreparing_ = false;
    });
  });
}

const Result<PythonEnvironment>* Interpreters::environment() {
  if (isStale_ && !isPreparing_) prepareEnvironment();
  return isPreparing_ ? nullptr : &*environment_;
}

std::optional<Result<std::shared_ptr<Interpreter>>> Interpreters::acquire(Placement placement,
                                                                          const RuntimeAddress& remote) {
  if (!switchboard_.health()) return switchboard_.health().failure();
  if (placement == Placement::Remote) return findOrStart({.placement = placement, .remote = remote}, "");
  if (environment() == nullptr) return std::nullopt;
  if (!*environment_) return environment_->failure();
  if (placement != Placement::Auto) return findOrStart(planFor(placement), "");
  if (!settings_.isEditor) return findOrStart(planFor(Placement::Embedded), "");
  return findOrStart(planFor(Placement::Process), "a crash in the editor would cost unsaved work");
}

Interpreter::Plan Interpreters::planFor(Placement placement) const {
  return {placement, **environment_, settings_.pluginFolder + "/Content/Scripts/tfue/runtime/start.py",
          settings_.grace};
}

std::shared_ptr<Interpreter> Interpreters::findOrStart(Interpreter::Plan plan, const std::string& reason) {
  for (const std::shared_ptr<Interpreter>& interpreter : running_) {
    const bool fits = interpreter->plan().placement == plan.placement && interpreter->plan().remote == plan.remote;
    if (fits && plan.placement != Placement::OwnProcess && interpreter->isInService() && !isOutdated(*interpreter)) {
      return interpreter;
    }
  }
  running_.push_back(std::make_shared<Interpreter>(switchboard_, listener_, std::move(plan)));
  running_.back()->start(reason);
  return running_.back();
}

bool Interpreters::isOutdated(const Interpreter& interpreter) const {
  const Interpreter::Plan& plan = interpreter.plan();
  return plan.placement != Placement::Remote && environment_ && *environment_ &&
         (plan.environment != **environment_ || (interpreter.isChild() && plan.grace != settings_.grace));
}

void Interpreters::advance() {
  for (const std::shared_ptr<Interpreter>& interpreter : running_) {
    // A shared one stays between plays, so that TensorFlow is imported once.
    const bool isShared = interpreter->plan().placement != Placement::OwnProcess;
    if (interpreter->users == 0 && (!isShared || isOutdated(*interpreter))) interpreter->retire();
    interpreter->abandonIfOverdue(settings_.leavesSavesToChild);
  }
  std::erase_if(running_, [](const auto& each) { return each->state() == Interpreter::State::Ended; });
}

void Interpreters::restartChildren() {
  for (const std::shared_ptr<Interpreter>& interpreter : running_) {
    if (!interpreter->isChild() && interpreter->plan().placement != Placement::Remote) continue;
    interpreter->isRestarting = true;
    interpreter->abandon("Python was restarted.");
  }
}

void Interpreters::retireAll() {
  for (const std::shared_ptr<Interpreter>& interpreter : running_) interpreter->retire();
}

}  // namespace tfue
