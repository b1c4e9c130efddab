#pragma once

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <string>
#include <string_view>

// Floats as text. Use these in place of <charconv>, which cannot read floats in the engine's standard library on Linux
// and Mac, and cannot write them in a build for a macOS before 13.3. The C functions that stand in follow the locale,
// so they are never shown a decimal point, and the one that they print is replaced. All is inline, for other modules'
// sake.

namespace tfue {

/// The literal must be a number as JSON writes it.
inline double readDecimal(std::string_view literal) {
  const std::size_t mark = std::min(literal.find_first_of("eE"), literal.size());
  std::string digits(literal.substr(0, mark));
  long long exponent = mark < literal.size() ? std::atoll(std::string(literal.substr(mark + 1, 18)).c_str()) : 0;
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent -= static_cast<long long>(digits.size() - point);
  }
  return std::strtod((digits + "e" + std::to_string(exponent)).c_str(), nullptr);
}

/// Few enough digits to read well, and enough to read back as the same value.
template <typename Float>
std::string writeDecimal(Float value) {
  char text[40];
#if defined(__cpp_lib_to_chars)
  return {text, std::to_chars(text, text + sizeof text, value).ptr};
#else
  for (int digits = std::numeric_limits<Float>::digits10;; ++digits) {
    char* end = text + std::snprintf(text, sizeof text, "%.*g", digits, static_cast<double>(value));
    std::replace(text, end, ',', '.');
    const bool isLast = digits == std::numeric_limits<Float>::max_digits10;
    if (isLast || static_cast<Float>(readDecimal(text)) == value) return text;
  }
#endif
}

}  // namespace tfue
