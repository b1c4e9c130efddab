// Strings, paths and the log.

#include <cstdarg>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "HAL/FileManager.h"
#include "Interfaces/IPluginManager.h"
#include "Misc/FileHelper.h"
#include "Misc/Paths.h"
#include "StandIn/Engine.h"

namespace StandIn {
namespace {

std::filesystem::path PathOf(const FString& Text) {
  return std::u16string(*Text);
}
FString TextOf(const std::filesystem::path& Path) {
  return Path.generic_u16string().c_str();
}

/// Such text needs no decoding, which through a path is far slower than the engine's.
bool IsAscii(auto Text) {
  return std::ranges::all_of(Text, [](auto Letter) { return static_cast<uint32>(Letter) < 0x80; });
}

}  // namespace

std::string Narrow(std::u16string_view Text) {
  if (IsAscii(Text)) return {Text.begin(), Text.end()};
  const std::u8string Bytes = std::filesystem::path(Text).u8string();
  return {Bytes.begin(), Bytes.end()};
}

std::u16string Widen(std::string_view Text) {
  if (IsAscii(Text)) return {Text.begin(), Text.end()};
  return std::filesystem::path(std::u8string(Text.begin(), Text.end())).u16string();
}

std::u16string Format(const TCHAR* Pattern, ...) {
  std::va_list Values;
  va_start(Values, Pattern);
  const std::string Rest = Narrow(Pattern);
  std::string Text;
  for (std::size_t At = 0; At < Rest.size(); ++At) {
    if (Rest[At] != '%') {
      Text += Rest[At];
      continue;
    }
    const std::string Field = Rest.substr(At, Rest.find_first_of("%sdfg", At + 1) + 1 - At);
    At += Field.size() - 1;
    char Number[400] = "%";
    if (Field.ends_with("lld")) {
      std::snprintf(Number, sizeof Number, Field.c_str(), va_arg(Values, int64));
    } else if (Field.ends_with('d')) {
      std::snprintf(Number, sizeof Number, Field.c_str(), va_arg(Values, int32));
    } else if (Field.ends_with('f') || Field.ends_with('g')) {
      std::snprintf(Number, sizeof Number, Field.c_str(), va_arg(Values, double));
    }
    Text += Field == "%s" ? Narrow(va_arg(Values, const TCHAR*)) : Number;
  }
  va_end(Values);
  return Widen(Text);
}

void Log(const FLogCategory&, EVerbosity Verbosity, const FString& Text) {
  static const char* const Names[] = {"Error", "Warning", "Display", "Log", "Verbose"};
  const std::string Line = Names[static_cast<int>(Verbosity)] + (": " + Narrow(*Text)) + "\n";
  if (bPrintsLog || Verbosity == EVerbosity::Error) std::fputs(Line.c_str(), stderr);
  Logged += Line;
}

}  // namespace StandIn

FString FString::ToLower() const {
  FString Lower = *this;
  for (TCHAR& Letter : Lower.Text) Letter = Letter >= u'A' && Letter <= u'Z' ? static_cast<TCHAR>(Letter + 32) : Letter;
  return Lower;
}

bool FPaths::IsRelative(const FString& Path) {
  return StandIn::PathOf(Path).is_relative();
}
bool FPaths::FileExists(const FString& Path) {
  return std::filesystem::is_regular_file(StandIn::PathOf(Path));
}
FString FPaths::GetPath(const FString& Path) {
  return StandIn::TextOf(StandIn::PathOf(Path).parent_path());
}
FString FPaths::GetCleanFilename(const FString& Path) {
  return StandIn::TextOf(StandIn::PathOf(Path).filename());
}

FString FPaths::ConvertRelativePathToFull(const FString& Path) {
  return StandIn::TextOf(std::filesystem::absolute(StandIn::PathOf(Path)));
}

bool FPaths::MakePathRelativeTo(FString& Path, const TCHAR* Base) {
  Path = StandIn::TextOf(StandIn::PathOf(Path).lexically_relative(StandIn::PathOf(Base).parent_path()));
  return !Path.IsEmpty();
}

bool FFileHelper::LoadFileToArray(TArray<uint8>& Out, const TCHAR* Path) {
  if (!FPaths::FileExists(Path)) return false;
  Out.SetNum(static_cast<int32>(std::filesystem::file_size(StandIn::PathOf(Path))));
  return std::ifstream(StandIn::PathOf(Path), std::ios::binary)
      .read(reinterpret_cast<char*>(Out.GetData()), Out.Num())
      .good();
}

bool IFileManager::Delete(const TCHAR* Path) {
  return std::filesystem::remove(StandIn::PathOf(Path));
}

FString IPlugin::GetBaseDir() const {
  return StandIn::Widen(STAND_IN_PLUGIN_FOLDER).c_str();
}
