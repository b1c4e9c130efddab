#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "Core/Values/Letters.h"

// The names and paths that scripts give for the engine's things.

namespace tfue {

/// The engine's own name for many a node has this in front, which a script may leave out.
inline constexpr std::string_view kNodePrefix = "K2_";

/// The engine ends the game on a name of 1,024 characters, and on a package's path with two slashes in a row.
inline bool isSafeForEngine(std::string_view name) {
  return !name.empty() && name.size() <= 1000 && name.find('\0') == name.npos && name.find("//") == name.npos;
}

inline constexpr std::size_t kLongestShownName = 200;

/// For a message.
inline std::string shortened(const std::string& name) {
  return name.size() > kLongestShownName ? name.substr(0, kLongestShownName) + "..." : name;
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
  if (name.size() > kLongestShownName) return nearest;
  std::size_t least = name.size() / 3 + 2;
  for (const std::string& each : names) {
    const std::size_t prefixSize = each.starts_with(kNodePrefix) ? kNodePrefix.size() : 0;
    const std::size_t distance = editDistance(name, std::string_view(each).substr(prefixSize));
    if (distance >= least || distance >= name.size()) continue;
    least = distance;
    nearest = each;
  }
  return nearest;
}

}  // namespace tfue
