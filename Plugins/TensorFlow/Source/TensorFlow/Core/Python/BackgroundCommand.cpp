#include "Core/Python/BackgroundCommand.h"

#include <utility>

#include "Core/Python/Bootstrap.h"

namespace tfue {

BackgroundCommand::BackgroundCommand(PythonSettings settings, std::vector<std::string> arguments)
    : thread_([this, ownSettings = std::move(settings), ownArguments = std::move(arguments)] {
        const bool succeeded = run(ownSettings, ownArguments);
        const std::lock_guard lock(mutex_);
        news_.succeeded = succeeded;
      }) {}

BackgroundCommand::~BackgroundCommand() {
  isAbandoned_ = true;
  thread_.join();
}

BackgroundCommand::News BackgroundCommand::poll() {
  const std::lock_guard lock(mutex_);
  return {std::exchange(news_.lines, {}), news_.succeeded};
}

bool BackgroundCommand::run(const PythonSettings& settings, const std::vector<std::string>& arguments) {
  const Result<std::unique_ptr<ChildProcess>> child = startBasePython(settings, "__main__.py", arguments);
  if (!child) {
    addLine(child.failure().message);
    return false;
  }
  const auto shouldKill = [this] { return isAbandoned_.load(); };
  while (std::optional<std::string> line = (*child)->readLine(shouldKill)) addLine(std::move(*line));
  return (*child)->wait().succeeded;
}

void BackgroundCommand::addLine(std::string line) {
  const std::lock_guard lock(mutex_);
  news_.lines.push_back(std::move(line));
}

}  // namespace tfue
