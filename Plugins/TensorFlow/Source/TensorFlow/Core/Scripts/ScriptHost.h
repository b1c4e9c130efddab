#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "Core/Scripts/Script.h"

namespace tfue {

/// Runs scripts for a game or the editor. Make one for the process, and use it on the game thread only.
class ScriptHost final : private ScriptListener {
 public:
  /// Starts no Python: the first script, `preload` or `runConsole` does. The listener must outlive the host.
  ScriptHost(PythonSettings settings, HostListener& listener);
  ~ScriptHost() override { shutdown(); }

  /// Takes effect at the next play, which is the next `beginPlay` while no script is live.
  void configure(PythonSettings settings);

  /// Loads the script, sets it up and trains it, all in the background. Fires no event itself.
  std::shared_ptr<Script> beginPlay(ScriptOptions options, ScriptListener& listener);

  /// Call once a frame: writes the frame's calls, delivers events, logs and install progress, and serves the scene.
  /// Never waits.
  void tick();

  /// For a host with nothing else to do: sleeps until `tick` has something to deliver. False on timeout.
  bool waitForEvents(Seconds timeout);

  /// Prepares the packages, starts Python and imports TensorFlow in the background, to spare the first play.
  void preload();

  /// The path of ONNX Runtime's library: a packaged game's own, else the one among the project's packages, which this
  /// prepares. Starts no interpreter. Nothing while packages install, or if `timeout` runs out; ask again later.
  std::optional<Result<std::string>> findOnnxRuntime(Seconds timeout);

  /// Runs a line of Python in the scripts' interpreter. Its output goes to the log.
  void runConsole(std::string_view line);

  /// Ends the child processes. Each live script there gets an Error, and is set up again in a new one.
  void restartPython();

  /// Ends every script, and waits for the grace period at most, or `kLongestSave` for a save. Nothing runs afterwards.
  void shutdown();

 private:
  bool isPlaying() const;
  void deliverEvents();
  void serveScene();
  std::shared_ptr<Script> startScript(ScriptOptions options, ScriptListener& listener, PlayId play);
  void callConsole(std::string_view function, std::string_view argument);
  bool isConsoleOutdated() const;
  void waitForSaves();
  void tickWhile(const std::function<bool()>& isBusy, Seconds timeout);

  // The console's listener.
  void onScriptEvent(const ScriptEvent& event) override;

  std::unique_ptr<HostContext> context_;
  PlayId play_ = kNoPlay;
  std::shared_ptr<Script> console_;
  bool isFindingOnnxRuntime_ = false;
};

}  // namespace tfue
