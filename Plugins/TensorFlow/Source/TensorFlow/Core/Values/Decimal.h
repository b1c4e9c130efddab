#pragma once

#include <string>
#include <string_view>

// Floats as text, whatever the locale. Use these in place of <charconv>, which cannot read floats in the engine's
// standard library on Linux and Mac, and cannot write them in a build for a macOS before 13.3.

namespace tfue {

/// The literal must be a number as JSON writes it.
double readDecimal(std::string_view literal);

/// Few enough digits to read well, and enough to read back as the same value.
std::string writeDecimal(double value);
std::string writeDecimal(float value);

}  // namespace tfue
