#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "Core/Platform/SharedMemory.h"
#include "Core/Values/Tensor.h"

namespace tfue {

/// The memory in which we and Python lend each other tensors. It starts with one byte for each lease: the lender sets
/// it, and the borrower clears it when it is done. So giving back takes no message. Use it from one thread.
class TensorPool {
 public:
  static constexpr std::size_t kOwnSize = std::size_t{256} << 20;  ///< The rest is Python's to lend.
  static constexpr std::size_t kSize = kOwnSize + (std::size_t{128} << 20);
  static constexpr std::size_t kMaxLeases = 256;  ///< Of each side. Python's slots follow ours.

  struct Lease {
    std::uint16_t slot = 0;
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  /// `memory` has kSize bytes.
  explicit TensorPool(std::unique_ptr<SharedMemory> memory);

  /// Makes the tensor in the pool. Nothing if the pool has no room.
  std::optional<Lease> lend(const TensorRecipe& tensor);

  /// Points `tensor` at what Python has lent, which goes back when its last copy is destroyed, on any thread.
  /// False if no such lease can be Python's.
  bool borrow(const Lease& lease, SharedTensor& tensor) const;

 private:
  void takeBackReturned();

  std::shared_ptr<SharedMemory> memory_;
  std::vector<Lease> leases_;  // By offset.
  std::vector<std::uint16_t> freeSlots_;
};

}  // namespace tfue
