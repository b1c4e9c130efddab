#pragma once

#include <cstddef>
#include <string>

#include "Core/Values/Result.h"

// A failure holds only the system's words, such as "No such file or directory".

namespace tfue {

/// The first `count` bytes, or the whole of a shorter file.
Result<std::string> readFileStart(const std::string& path, std::size_t count = std::string::npos);

/// The last `count` bytes. Fails on a shorter file.
Result<std::string> readFileEnd(const std::string& path, std::size_t count);

}  // namespace tfue
