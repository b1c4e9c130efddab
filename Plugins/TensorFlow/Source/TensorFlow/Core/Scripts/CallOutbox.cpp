#include "Core/Scripts/CallOutbox.h"

#include <algorithm>

namespace tfue {
namespace {

// A call joins a part only while both are under this, so that a batch always fits a frame.
constexpr std::size_t kLargestPart = kMaxFrameSize / 4;
constexpr std::size_t kLargestReserve = 1 << 20;

}  // namespace

void CallOutbox::add(Position& position, const Frame& call, std::span<const TensorRecipe> tensors, TensorPool* pool) {
  const std::size_t method = call.text.size() + encodedSize(tensors) < kLargestPart ? methodOf(call) : kUnbatched;
  appendFrame(framesFor(method, position), call, tensors, pool);
}

void CallOutbox::add(Position& position, std::span<const std::byte> frame) {
  std::vector<std::byte>& frames = framesFor(kUnbatched, position);
  frames.insert(frames.end(), frame.begin(), frame.end());
}

std::size_t CallOutbox::methodOf(const Frame& call) const {
  const std::string_view name = calledName(call);
  for (std::size_t index = 0; index < batched_.size(); ++index) {
    if (batched_[index].kind == call.kind && batched_[index].name == name) return index;
  }
  return kUnbatched;
}

// The first part of this method that is not before the component's last call.
std::vector<std::byte>& CallOutbox::framesFor(std::size_t method, Position& position) {
  std::size_t index = position.round == round_ ? position.part : 0;
  while (index < parts_.size() && (parts_[index].method != method || parts_[index].frames.size() >= kLargestPart)) {
    ++index;
  }
  position = {round_, index};
  if (index < parts_.size()) return parts_[index].frames;

  std::vector<std::byte>& frames = parts_.emplace_back(Part{method, {}}).frames;
  if (index == 0) frames.reserve(std::min(lastSize_, kLargestReserve));  // A frame usually sends as much as the last.
  if (method != kUnbatched) appendFrame(frames, {.kind = FrameKind::Batch});
  return frames;
}

}  // namespace tfue
