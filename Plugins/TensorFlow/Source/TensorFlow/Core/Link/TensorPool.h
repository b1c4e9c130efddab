#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "Core/Platform/SharedMemory.h"
#include "Core/Values/Tensor.h"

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

  /// Makes the tensor in the pool. Nothing if the pool has no room.
  std::optional<Lease> lend(const TensorRecipe& tensor);

 private:
  void takeBackReturned();

  std::unique_ptr<SharedMemory> memory_;
  std::vector<Lease> leases_;  // By offset.
  std::vector<std::uint16_t> freeSlots_;
};

}  // namespace tfue
