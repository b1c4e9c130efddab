#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "Core/Python/Interpreter.h"

namespace tfue {

/// Decides which Python a script gets: keeps the environment up to date, starts interpreters, and retires those
/// that are no longer wanted. Game thread only; nothing waits.
class Interpreters {
 public:
  /// `listener` must be callable from any thread. Close the switchboard before destroying this.
  Interpreters(Switchboard& switchboard, HostListener& listener, PythonSettings settings);

  const PythonSettings& settings() const { return settings_; }
  void configure(PythonSettings settings) { nextSettings_ = std::move(settings); }

  /// A play begins: takes up new settings, and has the manifests looked at again before the next `acquire`.
  void refresh();

  /// After a failure the next `acquire` tries again.
  void forgetFailure();

  /// Null while it is being prepared; ask again later.
  const Result<PythonEnvironment>* environment();

  /// Nothing while the environment is being prepared; ask again later. The interpreter may still be starting.
  std::optional<Result<std::shared_ptr<Interpreter>>> acquire(Placement placement, const RuntimeAddress& remote);

  bool isInstalling() const { return isInstalling_; }

  /// It runs in an environment that another has replaced.
  bool isOutdated(const Interpreter& interpreter) const;

  /// Call once a frame.
  void advance();

  void restartChildren();
  void retireAll();
  bool isEmpty() const { return running_.empty(); }

 private:
  class InstallWatcher;

  void prepareEnvironment();
  Interpreter::Plan planFor(Placement placement) const;
  std::shared_ptr<Interpreter> findOrStart(Interpreter::Plan plan, const std::string& reason);

  Switchboard& switchboard_;
  HostListener& listener_;
  PythonSettings settings_;
  PythonSettings nextSettings_;

  std::optional<Result<PythonEnvironment>> environment_;
  bool isStale_ = true;
  bool isPreparing_ = false;
  std::atomic<bool> isInstalling_ = false;

  std::vector<std::shared_ptr<Interpreter>> running_;
};

}  // namespace tfue
