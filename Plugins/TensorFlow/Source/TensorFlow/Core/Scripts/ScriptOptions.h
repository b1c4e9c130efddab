#pragma once

#include <string>

#include "Core/Python/PythonSettings.h"

namespace tfue {

/// What a component chooses.
struct ScriptOptions {
  std::string module;  ///< The import name, without .py; dots are allowed.
  Placement placement = Placement::Auto;
  std::string remoteAddress;  ///< HOST:PORT, for Remote.
  std::string remoteToken;    ///< If empty, see `findToken`.
  bool shouldTrain = true;
  bool shouldRetrain = false;
  bool isBlocking = false;     ///< Multithreading off: calls never overlap training, wait, and fire their event inside.
  bool isVerbose = false;      ///< Logs each call, cut short.
  Seconds timeout{10};         ///< For a call that waits, counted from the end of setup.
  Seconds setupTimeout{120};   ///< How long such a call waits for setup and, if blocking, for training.
  std::string tensorFlowMode;  ///< Empty detects; else "v1", "keras2" or "modern".
};

/// How a call wants the script's return value.
enum class ResultForm { Json, Tensor };

}  // namespace tfue
