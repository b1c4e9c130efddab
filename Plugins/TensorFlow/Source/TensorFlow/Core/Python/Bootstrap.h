#pragma once

#include <functional>
#include <string>
#include <vector>

#include "Core/Platform/ChildProcess.h"
#include "Core/Python/HostListener.h"
#include "Core/Python/PythonSettings.h"
#include "Core/Values/Result.h"

namespace tfue {

/// An interpreter that the bootstrap has probed, with the project's packages.
struct PythonEnvironment {
  std::string python;
  std::string libpython;               ///< Empty if it has no shared library.
  std::string onnxRuntime;             ///< The library of its onnxruntime package, if it has that.
  std::vector<std::string> variables;  ///< NAME=VALUE, for scripts.

  bool operator==(const PythonEnvironment&) const = default;
};

/// Starts a script of the tfue package with the base interpreter: the chosen one, else the engine's, else PATH's.
Result<std::unique_ptr<ChildProcess>> startBasePython(const PythonSettings& settings, const std::string& script,
                                                      const std::vector<std::string>& arguments);

/// Runs tfue/packages/bootstrap.py, which installs what the manifests ask for. That can take minutes, so never
/// call this on the game thread. `listener` is called on the calling thread.
Result<PythonEnvironment> runBootstrap(const PythonSettings& settings, HostListener& listener,
                                       const std::function<bool()>& shouldGiveUp);

}  // namespace tfue
