#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "Core/Values/Result.h"

namespace tfue {

/// A program whose output and error streams are read line by line. Whatever it starts ends with it.
/// Use it from one background thread.
class ChildProcess {
 public:
  struct Exit {
    bool succeeded = false;
    std::string description;  ///< Completes "The program ...", as in "exited with status 1".
  };

  /// The descriptor under which a POSIX child finds `sharedFile`.
  static constexpr int kSharedFile = 3;

  /// `command` is a program, searched on PATH if it has no folder, and its arguments. No shell reads it.
  /// `input`, of at most 512 bytes, waits on the child's standard input, which stays open as long as this object.
  static Result<std::unique_ptr<ChildProcess>> start(const std::vector<std::string>& command,
                                                     const std::string& input = {}, int sharedFile = -1);

  /// Kills the child if it still runs.
  ~ChildProcess();

  /// Waits for the next line, or nothing once the child has ended. Asks `shouldKill` at least 20 times a second.
  std::optional<std::string> readLine(const std::function<bool()>& shouldKill = {});

  /// Waits for the end, which is near once `readLine` has given nothing.
  Exit wait();

  /// Ends the child and all that it started.
  void kill();

  /// Lets the child run on. From now `readLine` gives nothing, and nothing else may be called.
  void release() { process_ = 0; }

 private:
  ChildProcess() = default;

  /// Waits briefly for output, and returns the count of bytes read.
  std::size_t readSome(std::span<char> buffer);
  bool hasEnded();

  std::intptr_t process_ = 0;
  std::intptr_t group_ = 0;
  std::intptr_t input_ = -1;
  std::intptr_t output_ = -1;
  std::string unread_;
  std::optional<Exit> exit_;
};

/// The last lines that a child printed, to show with its failure.
class OutputTail {
 public:
  void add(const std::string& line);

  /// Empty, or a sentence and the lines, to append to a message.
  std::string quoted() const;

 private:
  std::string text_;
};

}  // namespace tfue
