#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "Core/Platform/Mutex.h"
#include "Core/Python/PythonSettings.h"

namespace tfue {

/// Runs a `tfue` command with the base interpreter, so that it works even when the environment is broken.
class BackgroundCommand {
 public:
  struct News {
    std::vector<std::string> lines;
    std::optional<bool> succeeded;  ///< Set once the command has ended, after which there are no more lines.
  };

  BackgroundCommand(PythonSettings settings, std::vector<std::string> arguments);

  /// Kills the command if it still runs.
  ~BackgroundCommand();

  /// What has happened since the last call. Never waits.
  News poll();

 private:
  bool run(const PythonSettings& settings, const std::vector<std::string>& arguments);
  void addLine(std::string line);

  Mutex mutex_;
  News news_;
  std::atomic<bool> isAbandoned_ = false;
  std::thread thread_;
};

}  // namespace tfue
