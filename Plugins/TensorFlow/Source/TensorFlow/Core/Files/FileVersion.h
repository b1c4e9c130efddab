#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace tfue {

/// Differs once a file has been written or replaced. All zeros if there is no such file.
using FileVersion = std::array<std::uint64_t, 3>;

FileVersion fileVersion(const std::string& path);

}  // namespace tfue
