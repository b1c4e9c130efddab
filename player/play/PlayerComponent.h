#pragma once

#include <map>
#include <memory>
#include <string>

#include "Core/Scripts/ScriptHost.h"
#include "play/DriverPipes.h"

namespace tfue::player {

/// Stands where the Unreal component does: turns the driver's commands into calls, and events into reports.
class PlayerComponent final : private ScriptListener {
 public:
  /// `begin` is the command that starts the play, with the component's options.
  PlayerComponent(ScriptHost& host, DriverPipes& pipes, const Message& begin);
  ~PlayerComponent() override { script_->endPlay(); }

  void obey(Message& command);

  /// Call after the host's tick: tells a driver that asked when no call is pending.
  void reportIfIdle();

 private:
  void makeCall(Message& command);
  CallId callWithTensors(const Message& command, const std::vector<SharedTensor>& tensors);
  CallId callFunction(const Message& command, const std::vector<SharedTensor>& tensors);
  Status sendWav(std::span<const std::byte> file);

  void onScriptEvent(const ScriptEvent& event) override;
  Result<std::string> getProperty(const std::string& name) override;
  Status setProperty(const std::string& name, const std::string& json) override;

  DriverPipes& pipes_;
  const std::uint64_t id_;
  std::shared_ptr<Script> script_;
  std::map<std::string, std::string> properties_;  // As JSON.
  std::vector<CallId> lastCalls_;                  // Of the last command that made any.
  bool isIdleAwaited_ = false;
  bool awaitsOnlyLastCalls_ = false;
};

}  // namespace tfue::player
