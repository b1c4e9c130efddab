#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "Core/Platform/SharedMemory.h"

namespace tfue {

/// Lends shared memory to Python. The memory starts with one byte for each lease: we set it, and Python clears it
/// when the last array on those bytes is gone. So giving back takes no message. Use it from one thread.
class TensorPool {
 public:
  static constexpr std::size_t kSize = std::size_t{256} << 20;
  static constexpr std::size_t kMaxLeases = 256;

  struct Lease {
    std::uint16_t slot = 0;
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  /// `memory` has kSize bytes.
  explicit TensorPool(std::unique_ptr<SharedMemory> memory);

  /// Copies the bytes in. Nothing if the pool has no room.
  std::optional<Lease> lend(std::span<const std::byte> bytes);

 private:
  void takeBackReturned();

  std::unique_ptr<SharedMemory> memory_;
  std::vector<Lease> leases_;  // By offset.
  std::vector<std::uint16_t> freeSlots_;
};

}  // namespace tfue
