#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tfue {

/// The numbers are part of the protocol.
enum class LogLevel : std::uint8_t { Info, Warning, Error };

struct InstallProgress {
  enum class State { Running, Succeeded, Failed };
  State state = State::Running;
  std::optional<double> fraction;  ///< 0 to 1, where it is known.
  std::string text;
};

/// The engine or the player. Called only on the game thread, from `ScriptHost::tick` and `shutdown`.
class HostListener {
 public:
  virtual ~HostListener() = default;
  virtual void onLog(LogLevel level, const std::string& text) = 0;
  virtual void onInstallProgress(const InstallProgress& progress) = 0;

  /// A call or a save has failed, or was cut short, after EndPlay, when no component is left to hear of it.
  virtual void onLostWork(const std::string& text) { onLog(LogLevel::Error, text); }
};

}  // namespace tfue
