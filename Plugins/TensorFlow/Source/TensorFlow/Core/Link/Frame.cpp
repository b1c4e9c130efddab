#include "Core/Link/Frame.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>

namespace tfue {
namespace {

static_assert(std::endian::native == std::endian::little, "Frames are little-endian, as every Unreal platform is.");

struct FrameHeader {
  char magic[3];
  std::uint8_t version;
  FrameKind kind;
  std::uint8_t flags;
  std::uint16_t nameSize;
  std::uint64_t id;
  std::uint32_t textSize;
  std::uint32_t dataSize;
};
static_assert(sizeof(FrameHeader) == kFrameHeaderSize);

constexpr std::size_t kUsualBufferSize = 64 << 10;
constexpr std::size_t kLargestKeptBuffer = 32 << 20;

Failure tooLarge(std::size_t size, std::size_t limit) {
  return {"A message of " + std::to_string(size) + " bytes is over the limit of " + std::to_string(limit) + "."};
}

}  // namespace

Status validateFrameSize(std::size_t nameSize, std::size_t textAndDataSize) {
  if (nameSize > kMaxNameSize) return Failure{"A name can have at most " + std::to_string(kMaxNameSize) + " bytes."};
  const std::size_t size = kFrameHeaderSize + nameSize + textAndDataSize;
  if (size > kMaxFrameSize) return tooLarge(size, kMaxFrameSize);
  return Done{};
}

void appendFrame(std::vector<std::byte>& out, const Frame& frame, std::size_t laterDataSize) {
  const FrameHeader header{{'T', 'F', 'U'},
                           kProtocolVersion,
                           frame.kind,
                           frame.flags,
                           static_cast<std::uint16_t>(frame.name.size()),
                           frame.id,
                           static_cast<std::uint32_t>(frame.text.size()),
                           static_cast<std::uint32_t>(frame.data.size() + laterDataSize)};
  if (out.empty()) out.reserve(sizeof header + frame.name.size() + frame.text.size() + header.dataSize);
  for (const std::span<const std::byte> part :
       {std::as_bytes(std::span(&header, std::size_t{1})), std::as_bytes(std::span(frame.name)),
        std::as_bytes(std::span(frame.text)), frame.data}) {
    out.insert(out.end(), part.begin(), part.end());
  }
}

std::vector<std::byte> encodeFrame(const Frame& frame) {
  std::vector<std::byte> bytes;
  appendFrame(bytes, frame);
  return bytes;
}

void finishFrame(std::vector<std::byte>& out, std::size_t start) {
  FrameHeader header;
  std::memcpy(&header, out.data() + start, sizeof header);
  header.dataSize = static_cast<std::uint32_t>(out.size() - start - sizeof header - header.nameSize - header.textSize);
  std::memcpy(out.data() + start, &header, sizeof header);
}

void addToFrameId(std::span<std::byte> encoded, std::uint64_t amount) {
  FrameHeader header;
  std::memcpy(&header, encoded.data(), sizeof header);
  header.id += amount;
  std::memcpy(encoded.data(), &header, sizeof header);
}

std::span<std::byte> FrameReader::space() {
  if (begin_ > 0) {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= begin_;
    begin_ = 0;
    if (end_ == 0 && buffer_.size() > kLargestKeptBuffer) buffer_ = std::vector<std::byte>();
  }
  const std::size_t wanted = std::max({kUsualBufferSize, awaitedSize_, end_ + 1});
  if (buffer_.size() < wanted) buffer_.resize(wanted);
  return std::span(buffer_).subspan(end_);
}

Result<std::size_t> FrameReader::fill(const Socket& socket) {
  Result<std::size_t> count = socket.receive(space());
  if (count) commit(*count);
  return count;
}

Result<std::optional<Frame>> FrameReader::next() {
  if (end_ - begin_ < kFrameHeaderSize) return std::optional<Frame>();
  FrameHeader header;
  std::memcpy(&header, buffer_.data() + begin_, sizeof header);
  if (std::memcmp(header.magic, "TFU", 3) != 0) return Failure{"The other end does not speak tfue's protocol."};
  if (header.version != kProtocolVersion) {
    return Failure{"The other end speaks version " + std::to_string(header.version) +
                   " of tfue's protocol, and this end version " + std::to_string(kProtocolVersion) +
                   ". Use the same release of tfue on both."};
  }
  const std::size_t size = kFrameHeaderSize + header.nameSize + header.textSize + header.dataSize;
  if (size > limit_) return tooLarge(size, limit_);
  if (end_ - begin_ < size) {
    awaitedSize_ = size;
    return std::optional<Frame>();
  }

  const char* name = reinterpret_cast<const char*>(buffer_.data() + begin_ + kFrameHeaderSize);
  const char* text = name + header.nameSize;
  const auto* data = reinterpret_cast<const std::byte*>(text + header.textSize);
  begin_ += size;
  awaitedSize_ = 0;
  return std::optional(Frame{
      header.kind, header.flags, header.id, {name, header.nameSize}, {text, header.textSize}, {data, header.dataSize}});
}

Result<std::optional<Frame>> FrameReader::receive(const Socket& socket, Seconds timeout) {
  const Clock::time_point deadline = deadlineAfter(timeout);
  while (true) {
    Result<std::optional<Frame>> frame = next();
    if (!frame || *frame || !socket.waitUntilReadable(deadline - Clock::now())) return frame;
    if (const Result<std::size_t> count = fill(socket); !count) return count.failure();
  }
}

}  // namespace tfue
