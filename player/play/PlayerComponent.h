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

  void obey(const Message& command);

  /// Call after the host's tick: tells a driver that asked when no call is pending.
  void reportIfIdle();

 private:
  void obeyWithTensor(const Message& command);
  Status sendWav(std::span<const std::byte> file);

  void onScriptEvent(const ScriptEvent& event) override;
  Result<std::string> getProperty(const std::string& name) override;
  Status setProperty(const std::string& name, const std::string& json) override;

  DriverPipes& pipes_;
  const std::uint64_t id_;
  std::shared_ptr<Script> script_;
  std::map<std::string, std::string> properties_;  // As JSON.
  bool isIdleAwaited_ = false;
};

}  // namespace tfue::player
