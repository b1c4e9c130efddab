#pragma once

#include <cstddef>
#include <cstdint>

namespace tfue {

/// Turns pixels of four bytes into three, with the processor's byte shuffle. It drops alpha, and may swap red and blue.
/// Returns how many of the `count` it has done: all but the last few, or none on a processor other than x86-64.
std::size_t shuffleToThreeBytes(const std::uint8_t* pixels, std::size_t count, bool isSwapped, std::byte* out);

}  // namespace tfue
