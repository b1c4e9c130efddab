#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "Core/Link/Switchboard.h"
#include "Core/Link/TensorPool.h"
#include "Core/Python/Embedding.h"

namespace tfue {

/// One running Python runtime, in any placement, and the control connection to it. Game thread only; nothing waits.
class Interpreter final : public ConnectionListener, public std::enable_shared_from_this<Interpreter> {
 public:
  struct Plan {
    Placement placement = Placement::Process;  ///< Not Auto. Embedded becomes a child where embedding cannot work.
    PythonEnvironment environment;
    std::string startScript;
    Seconds grace{0};
    RuntimeAddress remote;
  };

  /// Its scripts have had their grace by then; this is for exit handlers.
  static constexpr Seconds kRetireTimeout{2};

  enum class State { Starting, Ready, Ended };

  /// `listener` must be callable from any thread. Both references must outlive the background jobs.
  Interpreter(Switchboard& switchboard, HostListener& listener, Plan plan);

  /// `reason` says why the plan was chosen, for the log. It may be empty.
  void start(const std::string& reason);

  const Plan& plan() const { return plan_; }
  State state() const { return state_; }
  const std::string& causeOfEnd() const { return causeOfEnd_; }
  bool isChild() const { return isChild_; }

  // While Ready.

  /// Opens a script's connection in the background. `then` is called on the game thread.
  void connectScript(const std::string& key, std::function<void(Result<Greeted>)> then);

  /// Sends a frame that must not queue behind a script's calls.
  void signal(const Frame& frame);

  /// Null where memory cannot be shared.
  const std::shared_ptr<TensorPool>& pool() const { return pool_; }

  /// Asks the runtime to finish, which ends a child. Asking again does nothing.
  void retire();

  /// A runtime whose scripts' exit handlers are running gets longer. With `leavesSaves`, one that can is left to it.
  void abandonIfOverdue(bool leavesSaves);
  bool isInService() const { return state_ != State::Ended && !retireDeadline_ && !isAbandoned_; }

  /// Ends a child, or drops the connection to any other runtime.
  void abandon(const std::string& cause);

  /// Drops the connection, and leaves a child to finish its saves and end by itself, as when the game is killed.
  void detach();
  bool canOutliveHost() const { return isChild_ || plan_.placement == Placement::Remote; }

  /// A debugger has paused its scripts, or is waited for.
  bool isPaused() const { return isPaused_; }

  /// Scripts that run here count themselves.
  std::size_t users = 0;

  /// It was abandoned so that its scripts start again in another.
  bool isRestarting = false;

 private:
  void onMessage(Message& message) override;
  void onClosed(const std::string& reason) override;
  void end(const std::string& cause);

  // On the background thread. Each returns why the runtime has ended, or nothing if it goes on.
  std::optional<std::string> launch(std::string reason);
  std::string runChild();
  std::optional<std::string> connect(const RuntimeAddress& runtime, const std::string& memory);
  bool shouldGiveUp() const { return isAbandoned_ || switchboard_.isClosing(); }

  Switchboard& switchboard_;
  HostListener& listener_;
  const Plan plan_;
  const std::string session_;
  std::atomic<bool> isAbandoned_ = false;
  std::atomic<bool> isDetached_ = false;
  std::atomic<bool> isChild_ = false;
  std::unique_ptr<SharedMemory> memory_;  // The background thread's, until the runtime is ready.

  State state_ = State::Starting;
  std::string causeOfEnd_;
  RuntimeAddress runtime_;
  std::shared_ptr<Connection> control_;
  std::shared_ptr<TensorPool> pool_;
  std::optional<Clock::time_point> retireDeadline_;
  bool isSaving_ = false;
  bool isPaused_ = false;
};

}  // namespace tfue
