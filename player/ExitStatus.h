#pragma once

#include <cstdio>

#include "Core/Values/Result.h"

namespace tfue::player {

/// Prints a failure on standard error, after `prefix`, and gives the status with which to exit.
inline int exitStatusOf(const Status& outcome, const char* prefix = "") {
  if (outcome) return 0;
  std::fprintf(stderr, "%s%s\n", prefix, outcome.failure().message.c_str());
  return 1;
}

}  // namespace tfue::player
