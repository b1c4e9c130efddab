#include "Core/Rl/TrainerSettings.h"

#include <charconv>
#include <limits>

#include "Core/Values/Letters.h"

namespace tfue {
namespace {

template <typename Number>
Status readWholeNumber(const std::string& text, Number& number) {
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error == std::errc() && stop == end) return Done{};
  return Failure{"needs a whole number from 0 to " + std::to_string((std::numeric_limits<Number>::max)()) + "."};
}

Status applyFlag(TrainerSettings& settings, const std::string& name, const std::string& value) {
  if (name == "seed") return readWholeNumber(value, settings.seed.emplace());
  if (name == "arenas") return readWholeNumber(value, settings.arenas);
  if (name == "record") {
    settings.isRecording = true;
    return Done{};
  }
  settings.isEnabled = true;
  if (name == "train") return Done{};
  if (name == "port") return readWholeNumber(value, settings.port);
  if (name != "host" && name != "connect") {
    return Failure{
        "is unknown. There are -TfueTrain, -TfuePort=, -TfueHost=, -TfueSeed=, -TfueArenas= and -TfueRecord."};
  }
  if (value.empty()) return Failure{"needs an address."};
  (name == "host" ? settings.host : settings.launcher) = value;
  return Done{};
}

}  // namespace

Result<TrainerSettings> withCommandLine(TrainerSettings settings, std::span<const std::string> arguments) {
  for (const std::string& argument : arguments) {
    std::string name = argument.substr(0, argument.find('='));
    const std::string value = name.size() < argument.size() ? argument.substr(name.size() + 1) : "";
    for (char& letter : name) letter = smallLetter(letter);
    if (!name.starts_with("-tfue")) continue;
    if (const Status applied = applyFlag(settings, name.substr(5), value); !applied) {
      return Failure{"The flag " + argument + " " + applied.failure().message};
    }
  }
  return settings;
}

}  // namespace tfue
