#pragma once

#include <cstdint>
#include <cstdio>
#include <span>
#include <string>

#include "Core/Values/Result.h"

namespace tfue {

/// `std::fopen` for a UTF-8 path. On Windows too, other programs may read and write the file meanwhile.
std::FILE* openFile(const std::string& path, const char* mode);

/// Makes the folders, writes beside the file, and then takes its place. A failure leaves the old file whole.
Status saveFile(const std::string& path, std::span<const std::uint8_t> bytes);

}  // namespace tfue
