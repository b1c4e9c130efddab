#include "Core/Json/JsonFields.h"

#include <charconv>

#include "Core/Values/Letters.h"

namespace tfue {
namespace {

/// A member of a Blueprint struct is really named `Name_<number>_<32 hex digits>`.
std::string_view withoutBlueprintSuffix(std::string_view name) {
  constexpr std::size_t kGuidDigits = 32;
  const std::size_t beforeGuid = name.find_last_not_of("0123456789ABCDEFabcdef");
  if (beforeGuid == name.npos || name[beforeGuid] != '_' || name.size() - beforeGuid - 1 != kGuidDigits) return name;
  const std::string_view numbered = name.substr(0, beforeGuid);
  const std::size_t beforeNumber = numbered.find_last_not_of("0123456789");
  if (beforeNumber == numbered.npos || numbered[beforeNumber] != '_' || numbered.ends_with('_')) return name;
  return numbered.substr(0, beforeNumber);
}

bool isSameName(std::string_view left, std::string_view right) {
  return isSameIgnoringCase(withoutBlueprintSuffix(left), withoutBlueprintSuffix(right));
}

std::vector<std::string_view> stepsOf(std::string_view path) {
  std::vector<std::string_view> steps;
  if (path.empty()) return steps;
  for (std::size_t dot = path.find('.'); dot != path.npos; dot = path.find('.')) {
    steps.push_back(path.substr(0, dot));
    path.remove_prefix(dot + 1);
  }
  steps.push_back(path);
  return steps;
}

/// The largest size_t if the step is no index.
std::size_t indexOfStep(std::string_view step) {
  std::size_t index = SIZE_MAX;
  const char* end = step.data() + step.size();
  return std::from_chars(step.data(), end, index).ptr == end ? index : SIZE_MAX;
}

/// The value of exactly this key, which is added if it is new. The last of a repeated key counts.
Json& findOrAddField(Json& object, std::string_view key) {
  for (std::size_t index = object.keys.size(); index-- > 0;) {
    if (object.keys[index] == key) return object.items[index];
  }
  return object.add(std::string(key), {});
}

Failure missingStep(std::string_view path, std::string_view step, const Json& parent) {
  const std::string size = parent.kind == Json::Kind::Array ? " of " + std::to_string(parent.items.size()) : "";
  return {"The path \"" + std::string(path) + "\" reaches " + describe(parent) + size + ", which has no \"" +
          std::string(step) + "\"."};
}

}  // namespace

std::string keyOfMember(std::string_view name) {
  std::string key(withoutBlueprintSuffix(name));
  if (!key.empty()) key[0] = smallLetter(key[0]);
  for (std::size_t at = key.find("ID"); at != key.npos; at = key.find("ID", at)) key[at + 1] = 'd';
  return key;
}

const Json* findField(const Json& object, std::string_view name) {
  const Json* alike = nullptr;
  // From the end, because the last of a repeated key counts, as in Python.
  for (std::size_t index = object.keys.size(); index-- > 0;) {
    if (object.keys[index] == name) return &object.items[index];
    if (alike == nullptr && isSameName(object.keys[index], name)) alike = &object.items[index];
  }
  return alike;
}

Result<const Json*> findPath(const Json& root, std::string_view path) {
  const Json* at = &root;
  for (const std::string_view step : stepsOf(path)) {
    const bool isElement = at->kind == Json::Kind::Array && indexOfStep(step) < at->items.size();
    const Json* next = isElement ? &at->items[indexOfStep(step)] : findField(*at, step);
    if (next == nullptr) return missingStep(path, step, *at);
    at = next;
  }
  return at;
}

Status setPath(Json& root, std::string_view path, Json value) {
  const std::vector<std::string_view> steps = stepsOf(path);
  if (steps.size() > kMaxJsonDepth) return Failure{"A path has at most " + std::to_string(kMaxJsonDepth) + " steps."};
  Json* at = &root;
  for (const std::string_view step : steps) {
    if (at->kind == Json::Kind::Null) at->kind = Json::Kind::Object;
    if (at->kind == Json::Kind::Object) {
      at = &findOrAddField(*at, step);
      continue;
    }
    const std::size_t index = indexOfStep(step);
    if (at->kind != Json::Kind::Array || index > at->items.size()) return missingStep(path, step, *at);
    if (index == at->items.size()) at->items.emplace_back();
    at = &at->items[index];
  }
  *at = std::move(value);
  return Done{};
}

std::optional<std::vector<std::uint8_t>> decodeBase64(std::string_view text) {
  constexpr std::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  if (text.size() % 4 != 0) return std::nullopt;
  for (int padding = 0; padding < 2 && text.ends_with('='); ++padding) text.remove_suffix(1);
  std::vector<std::uint8_t> bytes;
  std::size_t bits = 0;
  int unusedBits = 0;
  for (const char letter : text) {
    const std::size_t digit = kAlphabet.find(letter);
    if (digit == kAlphabet.npos) return std::nullopt;
    bits = (bits << 6) | digit;
    unusedBits += 6;
    if (unusedBits < 8) continue;
    unusedBits -= 8;
    bytes.push_back(static_cast<std::uint8_t>(bits >> unusedBits));
  }
  return bytes;
}

}  // namespace tfue
