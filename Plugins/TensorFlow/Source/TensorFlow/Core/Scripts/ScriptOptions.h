#pragma once

#include <cstdint>
#include <string>

#include "Core/Python/PythonSettings.h"

namespace tfue {

/// Scripts of one play share their modules. The editor's console belongs to none.
using PlayId = std::uint64_t;
inline constexpr PlayId kNoPlay = 0;

/// What a component chooses.
struct ScriptOptions {
  std::string module;  ///< The import name, without .py; dots are allowed.
  Placement placement = Placement::Auto;
  std::string remoteAddress;       ///< HOST:PORT, for Remote.
  std::string remoteToken;         ///< If empty, see `findToken`.
  bool allowsRemoteScene = false;  ///< Without it, a remote script reaches only the component's own properties.
  bool shouldTrain = true;
  bool shouldRetrain = false;
  bool isBlocking = false;     ///< Multithreading off: calls never overlap training, wait, and fire their event inside.
  bool isVerbose = false;      ///< Logs each call's name and size.
  bool isRestart = false;      ///< Loads the script afresh if it has been edited, even while the play goes on.
  Seconds timeout{10};         ///< For a call that waits, counted from the end of setup.
  Seconds setupTimeout{120};   ///< How long such a call waits for setup and, if blocking, for training.
  std::string tensorFlowMode;  ///< Empty detects; else "v1", "keras2" or "modern".
};

/// How a call wants the script's return value.
enum class ResultForm { Json, Tensor };

}  // namespace tfue
