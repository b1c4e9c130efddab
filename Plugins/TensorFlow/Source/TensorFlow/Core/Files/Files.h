#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "Core/Values/Result.h"

namespace tfue {

/// Makes the folders, writes beside the file, and then takes its place. A failure leaves the old file whole.
Status saveFile(const std::string& path, std::span<const std::uint8_t> bytes);

}  // namespace tfue
