#include "Core/Python/Bootstrap.h"

#include <utility>

#include "Core/Values/Decimal.h"

namespace tfue {
namespace {

constexpr const char* kBootstrapScript = "packages/bootstrap.py";

// Where tfue/shipping puts it.
#if defined(_WIN32)
constexpr const char* kStagedPython = "/Binaries/Win64/Python/python.exe";
#else
constexpr const char* kStagedPython = "/Binaries/Linux/Python/bin/python3";
#endif

std::vector<std::string> baseInterpreters(const PythonSettings& settings) {
  if (settings.isPackaged) return {settings.projectFolder + kStagedPython};
  if (!settings.python.empty()) return {settings.python};
#if defined(_WIN32)
  return {settings.enginePython, "py", "python"};
#else
  return {settings.enginePython, "python3", "python"};
#endif
}

std::pair<std::string, std::string> splitAtTab(const std::string& line) {
  const std::size_t tab = line.find('\t');
  if (tab == std::string::npos) return {"", line};
  return {line.substr(0, tab), line.substr(tab + 1)};
}

std::string unescape(const std::string& value) {
  std::string text;
  for (std::size_t index = 0; index < value.size(); ++index) {
    const bool isEscape = value[index] == '\\' && index + 1 < value.size();
    if (isEscape) ++index;
    text += isEscape && value[index] == 'n' ? '\n' : value[index];
  }
  return text;
}

InstallProgress parseProgress(const std::string& value) {
  const auto [fraction, text] = splitAtTab(value);
  InstallProgress progress{.text = text};
  if (!fraction.empty()) progress.fraction = readDecimal(fraction);
  return progress;
}

}  // namespace

Result<std::unique_ptr<ChildProcess>> startBasePython(const PythonSettings& settings, const std::string& script,
                                                      const std::vector<std::string>& arguments) {
  std::vector<std::string> command = {"", "-I", "-u", "-Xutf8",
                                      settings.pluginFolder + "/Content/Scripts/tfue/" + script};
  if (script == kBootstrapScript) command.insert(command.begin() + 1, "-S");  // It imports `site` only if it must.
  command.insert(command.end(), arguments.begin(), arguments.end());
  std::string causes;
  for (const std::string& python : baseInterpreters(settings)) {
    if (python.empty()) continue;
    command[0] = python;
    Result<std::unique_ptr<ChildProcess>> child = ChildProcess::start(command);
    if (child) return child;
    causes += child.failure().message + " ";
  }
  if (settings.isPackaged) {
    return Failure{"This game has no Python. " + causes +
                   "Package it with its packages bundled, or use a remote host."};
  }
  return Failure{"No usable Python. " + causes +
                 "Install Python 3.11 to 3.14, or name one in the settings or with --python."};
}

Result<PythonEnvironment> runBootstrap(const PythonSettings& settings, HostListener& listener,
                                       const std::function<bool()>& shouldGiveUp) {
  std::vector<std::string> arguments = {"--project", settings.projectFolder};
  if (settings.usePythonAsIs && !settings.isPackaged) arguments.emplace_back("--as-is");
  if (settings.allowsDebugger && !settings.isPackaged) {
    arguments.insert(arguments.end(), {"--debug", std::to_string(settings.debuggerPort)});
    if (settings.waitsForDebugger) arguments.emplace_back("--wait");
  }
  const Result<std::unique_ptr<ChildProcess>> child = startBasePython(settings, kBootstrapScript, arguments);
  if (!child) return child.failure();

  PythonEnvironment environment;
  std::string error;
  OutputTail otherOutput;
  while (const std::optional<std::string> line = (*child)->readLine(shouldGiveUp)) {
    const auto [key, value] = splitAtTab(unescape(*line));
    if (key == "progress") {
      listener.onInstallProgress(parseProgress(value));
    } else if (key == "log" || key == "warning") {
      listener.onLog(key == "log" ? LogLevel::Info : LogLevel::Warning, value);
    } else if (key == "setback") {  // The install failed, but an earlier environment still serves.
      listener.onLog(LogLevel::Warning, value);
      listener.onInstallProgress({InstallProgress::State::Failed, std::nullopt, value});
    } else if (key == "error") {
      error = value;
    } else if (key == "python") {
      environment.python = value;
    } else if (key == "libpython") {
      environment.libpython = value;
    } else if (key == "onnxruntime") {
      environment.onnxRuntime = value;
    } else if (key == "env") {
      environment.variables.push_back(value);
    } else {
      listener.onLog(LogLevel::Info, *line);
      otherOutput.add(*line);
    }
  }
  const ChildProcess::Exit ending = (*child)->wait();
  if (!error.empty()) return Failure{error};
  if (ending.succeeded && !environment.python.empty()) return environment;
  const std::string which = settings.python.empty() ? "The one that was found" : settings.python;
  return Failure{"No usable Python: it must be version 3.11 to 3.14. " + which + " " + ending.description +
                 " without an answer." + otherOutput.quoted()};
}

}  // namespace tfue
