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

std::vector<std::byte> encodeFrame(const Frame& frame, std::span<const TensorRecipe> tensors, TensorPool* pool) {
  std::vector<TensorHeader> headers;
  std::size_t dataSize = encodedSize(tensors);
  for (const TensorRecipe& tensor : tensors) {
    headers.push_back(headerFor(tensor, pool));
    if (headers.back().slot != kNotLent) dataSize -= tensor.size;
  }
  std::vector<std::byte> out;
  appendFrame(out, frame, dataSize);
  for (std::size_t index = 0; index < tensors.size(); ++index) {
    const std::span<const std::byte> header = std::as_bytes(std::span(headers).subspan(index, 1));
    out.insert(out.end(), header.begin(), header.end());
    if (headers[index].slot != kNotLent) continue;
    out.resize(out.size() + tensors[index].size);
    tensors[index].write(std::span(out).last(tensors[index].size));
  }
  return out;
}

Result<TensorView> decodeTensor(std::span<const std::byte> data) {
  TensorHeader header;
  if (data.size() < sizeof header) return Failure{"A tensor is cut short."};
  std::memcpy(&header, data.data(), sizeof header);
  if (header.rank > kMaxRank || header.slot != kNotLent) return Failure{"A tensor's header is damaged."};
  TensorView tensor{header.type, Shape(header.shape, header.shape + header.rank), data.subspan(sizeof header)};
  if (const Status valid = validate(tensor); !valid) return valid.failure();
  return tensor;
}

}  // namespace tfue
