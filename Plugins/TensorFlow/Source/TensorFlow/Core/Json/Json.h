#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "Core/Values/Result.h"

// JSON whose values the core needs. A call's own JSON is not parsed: it crosses the link as text.

namespace tfue {

inline constexpr std::size_t kMaxJsonDepth = 128;

struct Json {
  enum class Kind : std::uint8_t { Null, Bool, Number, String, Array, Object };

  static Json boolean(bool value) { return {Kind::Bool, value ? "true" : "false"}; }
  static Json integer(std::int64_t value) { return {Kind::Number, std::to_string(value)}; }
  static Json string(std::string value) { return {Kind::String, std::move(value)}; }

  /// Few enough digits to read well, and enough to read back as the same value. NaN and infinity become null.
  static Json number(double value);
  static Json number(float value);

  /// Nothing unless this is a number that a double can hold.
  std::optional<double> toNumber() const;

  /// Nothing unless this is a number that a float can hold.
  std::optional<float> toFloat() const;

  /// Nothing unless this is a whole number, such as 3 or 3.0, that fits.
  std::optional<std::int64_t> toInteger() const;

  /// Nothing unless this is true, false, 1 or 0.
  std::optional<bool> toBool() const;

  /// A string without its quotes, and anything else as JSON.
  std::string toText() const;

  /// Nothing unless this is a float or arrays of them, which are flattened.
  std::optional<std::vector<float>> toFloats() const;

  /// Appends a field to an object.
  Json& add(std::string key, Json value);

  Kind kind = Kind::Null;
  std::string text;  ///< A string's contents, or a number or a boolean as it is written, so that nothing is rounded.
  std::vector<Json> items;        ///< An array's elements, or an object's values.
  std::vector<std::string> keys;  ///< An object's, in the order of `items`.
};

/// Fails with the place and the cause. A byte-order mark is skipped.
Result<Json> parseJson(std::string_view text);

/// Without spaces.
std::string writeJson(const Json& value);

/// A value for a message: `the string "fast"`, `an array`.
std::string describe(const Json& value);

}  // namespace tfue
