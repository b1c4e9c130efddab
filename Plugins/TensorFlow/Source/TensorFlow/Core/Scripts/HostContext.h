#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "Core/Python/Interpreters.h"

namespace tfue {

class Script;

/// What a ScriptHost shares with its scripts. Game thread only, but for the two HostListener functions.
class HostContext final : public HostListener {
 public:
  HostContext(PythonSettings settings, HostListener& listener);
  ~HostContext() override { switchboard.close(); }

  void onLog(LogLevel level, const std::string& text) override;
  void onInstallProgress(const InstallProgress& progress) override;

  /// Like `onLog`, but keeps its place among the events.
  void log(LogLevel level, std::string text);

  /// Takes in what Python has sent, serves property requests and moves every script on. Fires no event.
  void advance();

  /// Sleeps until there may be more for `advance` to do.
  void waitForWork(Clock::time_point deadline);

  Switchboard switchboard;
  Interpreters interpreters;
  std::vector<std::shared_ptr<Script>> scripts;  ///< Oldest first. An ended one stays until Python has finished it.
  std::deque<std::function<void()>> deliveries;  ///< For the next tick.

 private:
  HostListener& listener_;
};

}  // namespace tfue
