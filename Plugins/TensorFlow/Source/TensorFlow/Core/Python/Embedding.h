#pragma once

#include <string>

#include "Core/Python/Bootstrap.h"

namespace tfue {

/// Where a Python runtime listens, and the token that it expects.
struct RuntimeAddress {
  std::string address;
  std::string token;

  bool operator==(const RuntimeAddress&) const = default;
};

/// Loads libpython and starts the runtime on threads of its own, or finds the one that runs. Blocks. A failure
/// completes "Cannot embed: ...". A process embeds one environment, and never finalises or unloads it.
Result<RuntimeAddress> startEmbeddedRuntime(const PythonEnvironment& environment, const std::string& startScript);

/// Call as the host ends. Libraries' destructors would free what TensorFlow's threads are still using, so
/// after this `exit` flushes its files and skips the exit handlers registered so far. Does nothing if none is embedded.
void protectExitFromEmbeddedPython();

}  // namespace tfue
