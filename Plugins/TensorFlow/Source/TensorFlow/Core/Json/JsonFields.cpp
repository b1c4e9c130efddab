#include "Core/Json/JsonFields.h"

#include <algorithm>
#include <charconv>

#include "Core/Values/Letters.h"

namespace tfue {
namespace {

/// A member of a Blueprint struct is really named `Name_<number>_<32 hex digits>`.
std::string_view withoutBlueprintSuffix(std::string_view name) {
  const std::size_t guid = name.find_last_not_of("0123456789ABCDEFabcdef");
  if (guid == name.npos || guid == 0 || name[guid] != '_' || name.size() - guid != 33) return name;
  const std::size_t number = name.find_last_not_of("0123456789", guid - 1);
  return number != name.npos && number + 1 < guid && name[number] == '_' ? name.substr(0, number) : name;
}

bool isSameName(std::string_view left, std::string_view right) {
  left = withoutBlueprintSuffix(left);
  right = withoutBlueprintSuffix(right);
  const auto isSame = [](char one, char other) { return smallLetter(one) == smallLetter(other); };
  return std::equal(left.begin(), left.end(), right.begin(), right.end(), isSame);
}

std::vector<std::string_view> stepsOf(std::string_view path) {
  std::vector<std::string_view> steps;
  for (std::size_t start = 0; !path.empty() && start <= path.size(); start += steps.back().size() + 1) {
    steps.push_back(path.substr(start, path.find('.', start) - start));
  }
  return steps;
}

/// The largest size_t if the step is no index.
std::size_t indexOfStep(std::string_view step) {
  std::size_t index = SIZE_MAX;
  const char* end = step.data() + step.size();
  return std::from_chars(step.data(), end, index).ptr == end ? index : SIZE_MAX;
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
    std::size_t index = indexOfStep(step);
    if (at->kind == Json::Kind::Object) {
      const auto last = std::find(at->keys.rbegin(), at->keys.rend(), step);
      index = last == at->keys.rend() ? at->keys.size() : static_cast<std::size_t>(at->keys.rend() - last - 1);
      if (index == at->keys.size()) at->keys.emplace_back(step);
    } else if (at->kind != Json::Kind::Array || index > at->items.size()) {
      return missingStep(path, step, *at);
    }
    at = index == at->items.size() ? &at->items.emplace_back() : &at->items[index];
  }
  *at = std::move(value);
  return Done{};
}

std::optional<std::vector<std::uint8_t>> decodeBase64(std::string_view text) {
  constexpr std::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  if (text.size() % 4 != 0) return std::nullopt;
  text.remove_suffix(text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0);
  std::vector<std::uint8_t> bytes;
  std::size_t bits = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const std::size_t digit = kAlphabet.find(text[index]);
    if (digit == kAlphabet.npos) return std::nullopt;
    bits = bits << 6 | digit;
    if (index % 4 != 0) bytes.push_back(static_cast<std::uint8_t>(bits >> (6 - 2 * (index % 4))));
  }
  return bytes;
}

}  // namespace tfue
