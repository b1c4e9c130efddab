#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "Core/Python/Interpreters.h"
#include "Core/Scripts/DeliveryQueue.h"
#include "Core/Scripts/ScriptOptions.h"

namespace tfue {

class Script;
class ScriptChannel;

/// What a ScriptHost shares with its scripts. Game thread only, but for `onLog` and `onInstallProgress`.
class HostContext final : public HostListener {
 public:
  HostContext(PythonSettings settings, HostListener& listener);
  ~HostContext() override { switchboard.close(); }

  void onLog(LogLevel level, const std::string& text) override;
  void onInstallProgress(const InstallProgress& progress) override;

  /// Like `onLog`, but keeps its place among the events.
  void log(LogLevel level, std::string text);
  void onLostWork(const std::string& text) override;

  /// Whether to log a call. A crowd's lines would cost more than its calls, so past a limit they are only counted.
  bool admitCallToLog() { return ++callsToLog_ <= kMostLoggedCallsASecond; }

  /// The channel of this script's other components, or a new one.
  std::shared_ptr<ScriptChannel> channelFor(const ScriptOptions& options, PlayId play);

  /// Writes the calls that were held back, and takes in what Python has sent. Fires no event.
  void advance();
  void flush();

  /// Of the script whose turn it is, among `waitingForScene`. May run any of the game's code.
  void serveNextRequest();

  /// Call once a frame, after the events.
  void sendTicks();

  /// A script that is neither starting nor ending is looked at only ten times a second, or after this.
  void reviewScriptsSoon() { nextReview_ = {}; }

  /// Sleeps until there may be more for `advance` to do.
  void waitForWork(Clock::time_point deadline);

  Switchboard switchboard;
  Interpreters interpreters;
  std::vector<std::shared_ptr<Script>> scripts;  ///< Oldest first. An ended one stays until Python has finished it.
  std::vector<Script*> endedScripts;             ///< While a script is reviewed: the older ones that have ended.
  DeliveryQueue deliveries;                      ///< For the next tick.
  std::deque<std::shared_ptr<Script>> waitingForScene;  ///< Those with requests, which take turns.
  std::vector<std::shared_ptr<Script>> ticking;

 private:
  static constexpr std::size_t kMostLoggedCallsASecond = 100;

  void reviewScripts(Clock::time_point now);
  void renewCallLog(Clock::time_point now);

  HostListener& listener_;
  std::vector<std::weak_ptr<ScriptChannel>> channels_;
  Clock::time_point nextReview_;
  std::size_t callsToLog_ = 0;  // In this second.
  Clock::time_point nextCallLog_;
};

}  // namespace tfue
