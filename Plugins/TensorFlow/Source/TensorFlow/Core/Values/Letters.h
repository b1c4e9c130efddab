#pragma once

namespace tfue {

/// ASCII only, as std::tolower would follow the game's locale.
inline char smallLetter(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

}  // namespace tfue
