#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "Core/Link/TensorCodec.h"

namespace tfue {

/// A call's name, without the names of its tensors, each of which follows a null character.
inline std::string_view calledName(const Frame& call) {
  return call.name.substr(0, call.name.find('\0'));
}

/// The calls of a script's components that have not been written yet. Calls of a batched method are gathered into
/// one Batch frame, and each component's calls keep their order.
class CallOutbox {
 public:
  /// Where a component's last call stands. Each component keeps one.
  struct Position {
    std::uint64_t round = 0;
    std::size_t part = 0;
  };

  /// From now, calls of this kind and name are gathered.
  void batchCallsOf(FrameKind kind, std::string name) { batched_.push_back({kind, std::move(name)}); }

  void add(Position& position, const Frame& call, std::span<const TensorRecipe> tensors, TensorPool* pool);

  /// For a frame that is encoded already, and joins no batch.
  void add(Position& position, std::span<const std::byte> frame);

  bool hasBatchedMethods() const { return !batched_.empty(); }

  /// Gives `write` each run of frames, in order, and leaves the outbox empty.
  template <typename Write>
  void drain(Write write) {
    if (parts_.empty()) return;
    for (Part& part : parts_) {
      if (part.method != kUnbatched) finishFrame(part.frames, 0);
      lastSize_ = part.frames.size();
      write(std::move(part.frames));
    }
    parts_.clear();
    ++round_;
  }

 private:
  static constexpr std::size_t kUnbatched = SIZE_MAX;

  struct Method {
    FrameKind kind;
    std::string name;
  };

  struct Part {
    std::size_t method = kUnbatched;
    std::vector<std::byte> frames;
  };

  std::size_t methodOf(const Frame& call) const;
  std::vector<std::byte>& framesFor(std::size_t method, Position& position);

  std::vector<Method> batched_;
  std::vector<Part> parts_;
  std::uint64_t round_ = 1;
  std::size_t lastSize_ = 0;
};

}  // namespace tfue
