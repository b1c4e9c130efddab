#pragma once

#include <algorithm>
#include <string_view>

namespace tfue {

/// ASCII only, as std::tolower would follow the game's locale.
inline char smallLetter(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

inline bool isSameIgnoringCase(std::string_view left, std::string_view right) {
  const auto isSame = [](char one, char other) { return smallLetter(one) == smallLetter(other); };
  return std::equal(left.begin(), left.end(), right.begin(), right.end(), isSame);
}

}  // namespace tfue
