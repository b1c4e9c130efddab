#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "Core/Values/Letters.h"

// The names and paths that scripts give for the engine's things.

namespace tfue {

inline bool isSameIgnoringCase(std::string_view left, std::string_view right) {
  const auto isSame = [](char one, char other) { return smallLetter(one) == smallLetter(other); };
  return std::equal(left.begin(), left.end(), right.begin(), right.end(), isSame);
}

/// The engine ends the game on a name of 1,024 characters, and on a package's path with two slashes in a row.
inline bool isSafeForEngine(std::string_view name) {
  return !name.empty() && name.size() <= 1000 && name.find('\0') == name.npos && name.find("//") == name.npos;
}

/// For a message.
inline std::string shortened(const std::string& name) {
  return name.size() > 200 ? name.substr(0, 200) + "..." : name;
}

/// Levenshtein's, ignoring case.
inline std::size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t index = 0; index < to.size(); ++index) {
      const std::size_t replaced = diagonal + (smallLetter(letter) == smallLetter(to[index]) ? 0 : 1);
      diagonal = row[index + 1];
      row[index + 1] = std::min({replaced, diagonal + 1, row[index] + 1});
    }
  }
  return row.back();
}

/// The one that `name` is likeliest a misspelling of, or nothing.
inline std::string nearestName(const std::string& name, const std::vector<std::string>& names) {
  std::string nearest;
  std::size_t least = name.size() > 200 ? 0 : name.size() / 3 + 2;
  for (const std::string& each : names) {
    if (least == 0) break;
    // The engine's own name for many a node has this in front.
    const std::size_t distance = editDistance(name, std::string_view(each).substr(each.starts_with("K2_") ? 3 : 0));
    if (distance >= least || distance >= name.size()) continue;
    least = distance;
    nearest = each;
  }
  return nearest;
}

}  // namespace tfue
