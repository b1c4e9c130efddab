#include "Core/Images/ShuffledPixels.h"

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))

#include <tmmintrin.h>

namespace tfue {

// The shuffle needs SSSE3, which any x86-64 processor that can run Unreal 5 has. Only MSVC allows it unasked.
#if defined(__GNUC__) || defined(__clang__)
[[gnu::target("ssse3")]]
#endif
std::size_t shuffleToThreeBytes(const std::uint8_t* pixels, std::size_t count, bool isSwapped, std::byte* out) {
  const __m128i order = isSwapped ? _mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 0, 0, 0, 0)
                                  : _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
  std::size_t done = 0;
  // Four pixels fill 12 of the 16 bytes that are stored, so there must be room for two more.
  for (; done + 6 <= count; done += 4) {
    const __m128i four = _mm_loadu_si128(reinterpret_cast<const __m128i*>(pixels + 4 * done));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(out + 3 * done), _mm_shuffle_epi8(four, order));
  }
  return done;
}

}  // namespace tfue

#else

std::size_t tfue::shuffleToThreeBytes(const std::uint8_t*, std::size_t, bool, std::byte*) {
  return 0;
}

#endif
