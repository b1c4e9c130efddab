#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "Core/Values/Result.h"
#include "Core/Values/Tensor.h"

// A script's tensors, pictures, sounds and bytes travel beside its JSON, in which a placeholder such as
// `{"$picture":0,...}` stands for each. tfue/api/binary.py is the other side.

namespace tfue {

enum class AttachmentKind : std::uint8_t {
  Tensor,   ///< Of any type and shape.
  Picture,  ///< UInt8 of height x width x channels: grey, RGB or RGBA.
  Sound,    ///< Float32 of frames x channels, from -1 to 1.
  Bytes,    ///< UInt8 of one dimension.
};

struct Attachment {
  AttachmentKind kind = AttachmentKind::Tensor;
  SharedTensor tensor;
  std::uint32_t sampleRate = 0;  ///< Of a sound.
  std::string path;              ///< Where it stands in the JSON, as `findPath` takes it.
};

/// The binary value at `path` of an event's text. Fails, saying what stands there instead.
Result<Attachment> findAttachment(std::string_view json, std::span<const SharedTensor> tensors, std::string_view path);

/// As above, and fails unless it is of this kind.
Result<Attachment> findAttachment(std::string_view json, std::span<const SharedTensor> tensors, std::string_view path,
                                  AttachmentKind kind);

/// All of them, in the order of the text.
std::vector<Attachment> listAttachments(std::string_view json, std::span<const SharedTensor> tensors);

}  // namespace tfue
