#include "Core/Values/Decimal.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <limits>

// The C functions follow the locale, so they are never shown a decimal point, and the one that they print is replaced.

namespace tfue {
namespace {

template <typename Float>
std::string shortestDecimal(Float value) {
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

}  // namespace

double readDecimal(std::string_view literal) {
  const std::size_t mark = std::min(literal.find_first_of("eE"), literal.size());
  std::string digits(literal.substr(0, mark));
  long long exponent = mark < literal.size() ? std::atoll(std::string(literal.substr(mark + 1, 18)).c_str()) : 0;
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent -= static_cast<long long>(digits.size() - point);
  }
  return std::strtod((digits + "e" + std::to_string(exponent)).c_str(), nullptr);
}

std::string writeDecimal(double value) {
  return shortestDecimal(value);
}

std::string writeDecimal(float value) {
  return shortestDecimal(value);
}

}  // namespace tfue
