// The headless host: the core in a game loop, with no engine. The `tfue` command starts and drives it.

#include <cstdio>
#include <span>
#include <string>
#include <vector>

#include "Core/Platform/Win32.h"
#include "play/PlayMode.h"
#include "run/RunMode.h"
#include "scene/SceneMode.h"
#include "world/PolicyMode.h"
#include "world/RecordMode.h"
#include "world/WatchMode.h"
#include "world/WorldMode.h"

#if defined(_WIN32)
#include <shellapi.h>
#endif

namespace {

std::vector<std::string> utf8Arguments([[maybe_unused]] int count, [[maybe_unused]] char** values) {
#if defined(_WIN32)
  // `main` gets them in the system's code page, which loses letters.
  wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int index = 1; index < count; ++index) arguments.push_back(tfue::toUtf8(wide[index]));
  LocalFree(wide);
  return arguments;
#else
  return {values + 1, values + count};
#endif
}

}  // namespace

int main(int count, char** values) {
  const std::vector<std::string> arguments = utf8Arguments(count, values);
  const std::string mode = arguments.empty() ? "" : arguments[0];
  const std::span<const std::string> rest = std::span(arguments).subspan(arguments.empty() ? 0 : 1);
  if (mode == "play") return tfue::player::runPlay(rest);
  if (mode == "run") return tfue::player::runOnnxModel(rest);
  if (mode == "scene") return tfue::player::runScene();
  if (mode == "world") return tfue::player::runWorld(rest);
  if (mode == "policy") return tfue::player::runPolicy(rest);
  if (mode == "record") return tfue::player::runRecord(rest);
  if (mode == "watch") return tfue::player::runWatch(rest);
  std::fputs("This program is driven by the tfue command: see `tfue --help`.\n", stderr);
  return 2;
}
