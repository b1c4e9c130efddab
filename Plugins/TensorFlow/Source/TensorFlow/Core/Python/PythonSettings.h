#pragma once

#include <string>

#include "Core/Platform/System.h"

namespace tfue {

/// Where Python runs.
enum class Placement {
  Auto,        ///< Embedded where that is safe and possible, else Process. The log says which, and why.
  Embedded,    ///< On threads of this process.
  Process,     ///< In one child process, shared by all scripts that ask for it.
  OwnProcess,  ///< In a child process that serves one component.
  Remote,      ///< In a `tfue host`.
};

/// How long a script that is saving may go on after EndPlay. As in tfue/runtime/saves.py.
inline constexpr Seconds kLongestSave{300};

/// What a host tells the core about itself. Paths are absolute.
struct PythonSettings {
  std::string pluginFolder;
  std::string projectFolder;
  std::string scriptsFolder;  ///< Searched before the project's and the plugins' Content/Scripts. May be empty.

  std::string python;          ///< The base interpreter that the user chose, if any.
  std::string enginePython;    ///< Used if the user chose none and this one exists; after it, the one on PATH.
  bool usePythonAsIs = false;  ///< Run in that interpreter's own environment, and install nothing.
  bool isPackaged = false;     ///< Use only the Python that was staged with the game, whatever the above say.

  bool isEditor = false;           ///< Makes Auto a child process: a native crash would cost unsaved work.
  bool reloadsScripts = false;     ///< Saving a script or one of its helper modules reloads it in mid-play.
  bool leavesSavesToChild = true;  ///< Shutdown does not wait for a save that another process can finish alone.
  Seconds grace{5};                ///< How long a script that is not saving may go on after EndPlay or at shutdown.
  Seconds stallReport{30};         ///< A call that takes longer is logged with the script's Python stack.

  bool allowsDebugger = false;    ///< debugpy listens on loopback. Never in a packaged game, whatever this says.
  int debuggerPort = 5678;        ///< 0 takes a free one, which the log names.
  bool waitsForDebugger = false;  ///< A script is loaded only once a debugger has attached.

  bool operator==(const PythonSettings&) const = default;
};

}  // namespace tfue
