#include "play/PlayMode.h"

#include <algorithm>
#include <map>
#include <thread>

#include "play/Fields.h"
#include "play/PlayerComponent.h"

namespace tfue::player {
namespace {

PythonSettings settingsFrom(const Fields& fields) {
  PythonSettings settings;
  fields.read("plugin", settings.pluginFolder);
  fields.read("project", settings.projectFolder);
  fields.read("scripts", settings.scriptsFolder);
  fields.read("python", settings.python);
  fields.read("engine_python", settings.enginePython);
  fields.read("as_is", settings.usePythonAsIs);
  fields.read("packaged", settings.isPackaged);
  fields.read("editor", settings.isEditor);
  fields.read("watch", settings.reloadsScripts);
  settings.leavesSavesToChild = false;  // Whoever runs a command expects its files when it ends.
  fields.read("leaves_saves", settings.leavesSavesToChild);
  fields.read("grace", settings.grace);
  fields.read("stall_report", settings.stallReport);
  fields.read("debug", settings.allowsDebugger);
  fields.read("debug_port", settings.debuggerPort);
  fields.read("debug_waits", settings.waitsForDebugger);
  return settings;
}

const char* nameOfLevel(LogLevel level) {
  if (level == LogLevel::Info) return "info";
  return level == LogLevel::Warning ? "warning" : "error";
}

/// The time that frames spent in the plugin.
class FrameStats {
 public:
  void add(Seconds wall, Seconds cpu) {
    lastEnd_ = Clock::now();
    if (frames_++ == 0) firstEnd_ = lastEnd_;
    total_ += wall;
    totalCpu_ += cpu;
    longest_ = std::max(longest_, wall);
    longestCpu_ = std::max(longestCpu_, cpu);
  }

  std::string toJson() const {
    const auto milliseconds = [](Seconds time) { return Json::number(time.count() * 1000); };
    const double rate = frames_ < 2 ? 0 : static_cast<double>(frames_ - 1) / Seconds(lastEnd_ - firstEnd_).count();
    Json stats{Json::Kind::Object};
    stats.add("frames", Json::integer(frames_));
    stats.add("meanMs", milliseconds(total_ / std::max(frames_, 1LL)));
    stats.add("meanCpuMs", milliseconds(totalCpu_ / std::max(frames_, 1LL)));
    stats.add("longestMs", milliseconds(longest_));
    stats.add("longestCpuMs", milliseconds(longestCpu_));
    stats.add("framesPerSecond", Json::number(rate));
    return writeJson(stats);
  }

 private:
  long long frames_ = 0;
  Clock::time_point firstEnd_, lastEnd_;
  Seconds total_{0};
  Seconds totalCpu_{0};
  Seconds longest_{0};
  Seconds longestCpu_{0};
};

class Game final : private HostListener {
 public:
  Game(const Fields& fields, DriverPipes& pipes) : pipes_(pipes), host_(settingsFrom(fields), *this) {}

  void runFrame(std::vector<Message>& commands, Seconds frameTime) {
    for (Message& command : commands) handle(command);
    for (auto& [id, component] : components_) component.listen();
    // So that a play begins the same however long Python takes to start.
    const auto isSetUp = [](const auto& entry) { return entry.second.isSetUp(); };
    isLevelRunning_ = isLevelRunning_ || std::any_of(components_.begin(), components_.end(), isSetUp);
    if (isLevelRunning_) level_->step(frameTime.count());
    host_.tick();
    for (auto& [id, component] : components_) component.reportIfIdle();
  }

  void playSound() {
    for (auto& [id, component] : components_) component.playSound();
  }

 private:
  void handle(Message& command) {
    if (command.name == "begin") {
      if (components_.empty()) loadLevel();
      components_.try_emplace(command.id, host_, pipes_, level_, command);
    } else if (command.name == "scene") {
      if (Result<Json> scene = parseJson(command.text)) scene_ = std::move(*scene);
    } else if (command.name == "end") {
      components_.erase(command.id);
    } else if (command.name == "preload") {
      host_.preload();
    } else if (command.name == "console") {
      host_.runConsole(command.text);
    } else if (command.name == "restart") {
      host_.restartPython();
    } else if (const auto found = components_.find(command.id); found != components_.end()) {
      found->second.handle(command);
    }
  }

  void loadLevel() {
    level_ = std::make_shared<Level>(scene_, [this](const std::string& line) { onLog(LogLevel::Info, line); });
    isLevelRunning_ = false;
  }

  void onLog(LogLevel level, const std::string& text) override {
    pipes_.report("Log", 0, {.name = nameOfLevel(level), .text = text});
  }

  void onLostWork(const std::string& text) override {
    constexpr CallId kMarksLostWork = 1;
    pipes_.report("Log", 0, {.call = kMarksLostWork, .name = "error", .text = text});
  }

  void onInstallProgress(const InstallProgress& progress) override {
    if (progress.state == InstallProgress::State::Failed) return;  // The script's OnError says it.
    const std::string fraction = progress.fraction ? writeDecimal(*progress.fraction) : "";
    pipes_.report("InstallProgress", 0, {.name = fraction, .text = progress.text});
  }

  DriverPipes& pipes_;
  Json scene_;
  std::shared_ptr<Level> level_;
  bool isLevelRunning_ = false;
  ScriptHost host_;
  std::map<std::uint64_t, PlayerComponent> components_;
};

}  // namespace

int runPlay(std::span<const std::string> arguments) {
  Fields fields;
  for (const std::string& argument : arguments) fields.add(argument);
  Seconds frameTime(1.0 / 60);
  fields.read("frame_time", frameTime);

  DriverPipes pipes;
  FrameStats stats;
  {
    Game game(fields, pipes);
    Clock::time_point nextFrame = Clock::now();
    while (std::optional<std::vector<Message>> commands = pipes.takeCommands()) {
      const Clock::time_point start = Clock::now();
      const Seconds cpuAtStart = threadCpuTime();
      game.runFrame(*commands, frameTime);
      stats.add(Clock::now() - start, threadCpuTime() - cpuAtStart);

      game.playSound();
      pipes.endFrame();
      nextFrame = std::max(nextFrame + std::chrono::duration_cast<Clock::duration>(frameTime), Clock::now());
      std::this_thread::sleep_until(nextFrame);
    }
    pipes.endLastFrame();
  }
  pipes.report("Stats", 0, {.text = stats.toJson()});
  return 0;
}

}  // namespace tfue::player
