#include "Core/Link/TensorCodec.h"

#include <cstring>

namespace tfue {
namespace {

constexpr std::uint16_t kNotLent = 0xFFFF;
constexpr std::size_t kSmallestLent = 32 << 10;  // Below this the socket is as quick.

struct TensorHeader {
  ElementType type;
  std::uint8_t rank;
  std::uint16_t slot;
  std::uint32_t offset;
  std::uint32_t shape[kMaxRank];
};
static_assert(sizeof(TensorHeader) == 40);

TensorHeader headerFor(const TensorRecipe& tensor, TensorPool* pool) {
  TensorHeader header{tensor.type, static_cast<std::uint8_t>(tensor.shape.size()), kNotLent, 0, {}};
  for (std::size_t axis = 0; axis < header.rank; ++axis) {
    header.shape[axis] = static_cast<std::uint32_t>(tensor.shape[axis]);
  }
  if (pool == nullptr || tensor.size < kSmallestLent) return header;
  if (const std::optional<TensorPool::Lease> lease = pool->lend(tensor)) {
    header.slot = lease->slot;
    header.offset = static_cast<std::uint32_t>(lease->offset);
  }
  return header;
}

}  // namespace

std::size_t encodedSize(std::span<const TensorRecipe> tensors) {
  std::size_t size = 0;
  for (const TensorRecipe& tensor : tensors) size += sizeof(TensorHeader) + tensor.size;
  return size;
}

void appendTensors(std::vector<std::byte>& out, std::span<const TensorRecipe> tensors, TensorPool* pool) {
  for (const TensorRecipe& tensor : tensors) {
    const TensorHeader header = headerFor(tensor, pool);
    const std::size_t start = out.size();
    out.resize(start + sizeof header + (header.slot == kNotLent ? tensor.size : 0));
    std::memcpy(out.data() + start, &header, sizeof header);
    if (header.slot == kNotLent) tensor.write(std::span(out).last(tensor.size));
  }
}

void appendFrame(std::vector<std::byte>& out, const Frame& frame, std::span<const TensorRecipe> tensors,
                 TensorPool* pool) {
  const std::size_t start = out.size();
  appendFrame(out, frame);
  appendTensors(out, tensors, pool);
  finishFrame(out, start);
}

Result<std::vector<SharedTensor>> decodeTensors(std::vector<std::byte> data, const TensorPool* pool) {
  std::vector<SharedTensor> tensors;
  if (data.empty()) return tensors;
  const auto kept = std::make_shared<const std::vector<std::byte>>(std::move(data));
  for (std::span<const std::byte> rest = *kept; !rest.empty();) {
    TensorHeader header;
    if (rest.size() < sizeof header) return Failure{"A tensor is cut short."};
    std::memcpy(&header, rest.data(), sizeof header);
    rest = rest.subspan(sizeof header);
    if (header.rank > kMaxRank) return Failure{"A tensor's header is damaged."};
    SharedTensor tensor{{header.type, Shape(header.shape, header.shape + header.rank), {}}, kept};
    const Result<std::size_t> size = byteSize(tensor.type, tensor.shape);
    if (!size) return size.failure();
    if (header.slot == kNotLent) {
      if (*size > rest.size()) return Failure{"A tensor is cut short."};
      tensor.bytes = rest.first(*size);
      rest = rest.subspan(*size);
    } else if (pool == nullptr || !pool->borrow({header.slot, header.offset, *size}, tensor)) {
      return Failure{"A tensor's header is damaged."};
    }
    tensors.push_back(std::move(tensor));
  }
  return tensors;
}

}  // namespace tfue
