#include "play/PlayerMicrophone.h"

#include <algorithm>

namespace tfue::player {

Status PlayerMicrophone::add(std::span<const std::byte> file) {
  if (const Status valid = validate(options_); !valid) return valid;
  Result<Pcm> pcm = readWav({reinterpret_cast<const std::uint8_t*>(file.data()), file.size()});
  if (!pcm) return pcm.failure();
  if (pcm->bytes.empty()) return Failure{"The WAV file holds no samples."};
  files_.push_back(std::move(*pcm));
  return Done{};
}

std::deque<CaptureEvent> PlayerMicrophone::poll() {
  std::deque<CaptureEvent> events;
  while (!files_.empty()) {
    if (!capture_) {
      capture_.emplace(options_);
      start_ = Clock::now();
      framesHeard_ = 0;
    }
    const auto& [format, bytes] = files_.front();
    const std::size_t frameSize = format.frameSize(), frames = bytes.size() / frameSize;
    const auto elapsed = static_cast<std::size_t>(Seconds(Clock::now() - start_).count() * format.sampleRate);
    const auto mostAtOnce = static_cast<std::size_t>(2 * format.sampleRate);  // A long file must not stall a frame.
    const std::size_t due = std::min(isRealTime_ ? elapsed : framesHeard_ + mostAtOnce, frames);
    while (framesHeard_ < due) {
      // In short blocks, so that chunks and utterances come in the order in which they ended.
      const std::size_t count = std::min(due - framesHeard_, static_cast<std::size_t>(format.sampleRate / 10));
      const auto block = std::span(bytes).subspan(framesHeard_ * frameSize, count * frameSize);
      // It cannot fail, as readWav has checked the format.
      static_cast<void>(capture_->push(decodePcm(block, format.bitsPerSample), format.sampleRate, format.channels));
      capture_->poll(events);
      framesHeard_ += count;
    }
    if (framesHeard_ < frames) break;
    capture_->finish(events);
    capture_.reset();
    files_.pop_front();
  }
  return events;
}

}  // namespace tfue::player
