#include "Core/Link/TensorPool.h"

#include <atomic>
#include <numeric>

namespace tfue {
namespace {

constexpr std::size_t kPageSize = 4096;

std::size_t roundUpToPage(std::size_t offset) {
  return (offset + kPageSize - 1) / kPageSize * kPageSize;
}

std::atomic<bool>& isLent(const SharedMemory& memory, std::uint16_t slot) {
  static_assert(sizeof(std::atomic<bool>) == 1);
  return reinterpret_cast<std::atomic<bool>*>(memory.bytes().data())[slot];
}

}  // namespace

TensorPool::TensorPool(std::unique_ptr<SharedMemory> memory) : memory_(std::move(memory)), freeSlots_(kMaxLeases) {
  std::iota(freeSlots_.begin(), freeSlots_.end(), std::uint16_t{0});
}

void TensorPool::takeBackReturned() {
  std::erase_if(leases_, [this](const Lease& lease) {
    if (isLent(*memory_, lease.slot)) return false;
    freeSlots_.push_back(lease.slot);
    return true;
  });
}

std::optional<TensorPool::Lease> TensorPool::lend(const TensorRecipe& tensor) {
  takeBackReturned();
  // The lowest gap that fits: its pages are the likeliest to be mapped and in cache already.
  std::size_t offset = kPageSize;  // The first page holds the leases' flags.
  auto next = leases_.begin();
  while (next != leases_.end() && offset + tensor.size > next->offset) {
    offset = roundUpToPage(next->offset + next->size);
    ++next;
  }
  if (freeSlots_.empty() || offset + tensor.size > kOwnSize) return std::nullopt;

  const Lease lease{freeSlots_.back(), offset, tensor.size};
  freeSlots_.pop_back();
  leases_.insert(next, lease);
  tensor.write(memory_->bytes().subspan(offset, tensor.size));
  isLent(*memory_, lease.slot) = true;
  return lease;
}

bool TensorPool::borrow(const Lease& lease, SharedTensor& tensor) const {
  const bool isPythons = lease.slot >= kMaxLeases && lease.slot < 2 * kMaxLeases && lease.offset >= kOwnSize;
  if (!isPythons || lease.offset + lease.size > kSize) return false;
  tensor.bytes = memory_->bytes().subspan(lease.offset, lease.size);
  const auto giveBack = [memory = memory_, slot = lease.slot](const void*) { isLent(*memory, slot) = false; };
  tensor.owner = std::shared_ptr<const void>(tensor.bytes.data(), giveBack);
  return true;
}

}  // namespace tfue
