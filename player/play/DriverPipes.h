#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>
#include <vector>

#include "Core/Link/Connection.h"
#include "Core/Scripts/ScriptEvent.h"

namespace tfue::player {

/// Frames from and to the driver, on standard input and output. Threads do the reading and writing, so that a slow
/// driver costs the game loop nothing. It takes both streams for itself: embedded Python gets an empty input, and
/// its native output goes to standard error.
class DriverPipes {
 public:
  DriverPipes();

  /// Waits until all that was reported has been written.
  ~DriverPipes();

  /// The commands that have come in, or nothing once the input has ended and all were taken.
  /// Those between `hold` and `release` come together.
  std::optional<std::vector<Message>> takeCommands();

  /// `kind` is the Blueprint event's name, and stands for `event.kind`.
  void report(std::string_view kind, std::uint64_t component, const ScriptEvent& event);

  /// Sends a frame's reports together. Waits while the driver is far behind, which bounds memory.
  void endFrame();

  /// Sends each report at once from now, as a shutdown has no frames, and may wait minutes for a save or a debugger.
  void endLastFrame();

 private:
  struct Inbox {
    std::mutex mutex;
    std::vector<Message> commands;
    bool hasEnded = false;
  };

  static void readCommands(int file, Inbox& inbox);
  void writeReports(int file);

  const std::shared_ptr<Inbox> inbox_ = std::make_shared<Inbox>();
  std::mutex outboxMutex_;
  std::condition_variable outboxChanged_;
  std::vector<std::byte> outbox_;
  bool hasFrames_ = true;
  bool isClosing_ = false;
  std::thread writer_;
};

}  // namespace tfue::player
