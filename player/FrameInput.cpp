#include "FrameInput.h"

#include <algorithm>

#if defined(_WIN32)
#include <io.h>
#else
#include <unistd.h>
#endif

namespace tfue::player {

Result<std::optional<Frame>> readFrame(int file, FrameReader& reader) {
  constexpr std::size_t kLargestRead = 1 << 20;
  while (true) {
    Result<std::optional<Frame>> frame = reader.next();
    if (!frame || *frame) return frame;
    const std::span<std::byte> space = reader.space();
    const auto count = read(file, space.data(), static_cast<unsigned>(std::min(space.size(), kLargestRead)));
    if (count <= 0) return std::optional<Frame>();
    reader.commit(static_cast<std::size_t>(count));
  }
}

}  // namespace tfue::player
