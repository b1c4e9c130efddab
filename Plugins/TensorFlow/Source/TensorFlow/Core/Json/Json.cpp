#include "Core/Json/Json.h"

#include <algorithm>
#include <charconv>

#include "Core/Values/Decimal.h"
#include "Core/Values/Floats.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

void appendQuoted(std::string& out, std::string_view text) {
  out += '"';
  for (const char each : text) {
    if (each == '"' || each == '\\') {
      out += {'\\', each};
    } else if (each == '\n') {
      out += "\\n";
    } else if (static_cast<unsigned char>(each) < ' ') {
      constexpr const char* kHexDigits = "0123456789abcdef";
      out += "\\u00";
      out += {kHexDigits[each / 16], kHexDigits[each % 16]};
    } else {
      out += each;
    }
  }
  out += '"';
}

void appendJson(std::string& out, const Json& value);

void appendContainer(std::string& out, const Json& value) {
  const bool isObject = value.kind == Json::Kind::Object;
  out += isObject ? '{' : '[';
  for (std::size_t index = 0; index < value.items.size(); ++index) {
    if (index > 0) out += ',';
    if (isObject) {
      appendQuoted(out, value.keys[index]);
      out += ':';
    }
    appendJson(out, value.items[index]);
  }
  out += isObject ? '}' : ']';
}

void appendJson(std::string& out, const Json& value) {
  switch (value.kind) {
    case Json::Kind::Null:
      out += "null";
      break;
    case Json::Kind::Bool:
    case Json::Kind::Number:
      out += value.text;
      break;
    case Json::Kind::String:
      appendQuoted(out, value.text);
      break;
    case Json::Kind::Array:
    case Json::Kind::Object:
      appendContainer(out, value);
      break;
  }
}

bool appendFloatsOfJson(std::vector<float>& out, const Json& value) {
  if (value.kind == Json::Kind::Array) {
    return ranges::all_of(value.items, [&](const Json& item) { return appendFloatsOfJson(out, item); });
  }
  const std::optional<float> number = value.toFloat();
  if (number) out.push_back(*number);
  return number.has_value();
}

}  // namespace

Json Json::number(double value) {
  return isFinite(value) ? Json{Kind::Number, writeDecimal(value)} : Json();
}

Json Json::number(float value) {
  return isFinite(value) ? Json{Kind::Number, writeDecimal(value)} : Json();
}

std::optional<double> Json::toNumber() const {
  if (kind != Kind::Number) return std::nullopt;
  const double value = readDecimal(text);
  return isFinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<float> Json::toFloat() const {
  const std::optional<double> value = toNumber();
  if (!value || overflowsFloat(*value)) return std::nullopt;
  return static_cast<float>(*value);
}

std::optional<std::int64_t> Json::toInteger() const {
  if (kind != Kind::Number) return std::nullopt;
  std::int64_t exact = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), exact);
  if (end == text.data() + text.size()) return error == std::errc() ? std::optional(exact) : std::nullopt;

  // It has a point or an exponent, as 3.0 and 1e3 do.
  const std::optional<double> value = toNumber();
  if (!value || *value < -0x1p63 || *value >= 0x1p63) return std::nullopt;
  const auto whole = static_cast<std::int64_t>(*value);
  return static_cast<double>(whole) == *value ? std::optional(whole) : std::nullopt;
}

std::optional<bool> Json::toBool() const {
  if (kind == Kind::Bool) return text == "true";
  const std::int64_t bit = toInteger().value_or(-1);
  return bit == 0 || bit == 1 ? std::optional(bit == 1) : std::nullopt;
}

std::string Json::toText() const {
  return kind == Kind::String ? text : writeJson(*this);
}

std::optional<std::vector<float>> Json::toFloats() const {
  std::vector<float> values;
  if (!appendFloatsOfJson(values, *this)) return std::nullopt;
  return values;
}

Json& Json::add(std::string key, Json value) {
  keys.push_back(std::move(key));
  return items.emplace_back(std::move(value));
}

std::string writeJson(const Json& value) {
  std::string out;
  appendJson(out, value);
  return out;
}

std::string describe(const Json& value) {
  if (value.kind == Json::Kind::Array) return "an array";
  if (value.kind == Json::Kind::Object) return "an object";
  if (value.text.size() > 60) return value.kind == Json::Kind::String ? "a long string" : "a long number";
  return (value.kind == Json::Kind::String ? "the string " : "") + writeJson(value);
}

}  // namespace tfue
