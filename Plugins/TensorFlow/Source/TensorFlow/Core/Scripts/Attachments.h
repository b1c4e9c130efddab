#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "Core/Json/Json.h"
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

/// The binary values of one event. Its text is read once, when a value is first asked for. Use it from one thread.
class Attachments {
 public:
  Attachments(std::string json, std::vector<SharedTensor> tensors)
      : json_(std::move(json)), tensors_(std::move(tensors)) {}

  /// Of a result that is one tensor and no text. Its path is empty.
  explicit Attachments(SharedTensor tensor) : Attachments(R"({"$tensor":0})", {std::move(tensor)}) {}

  /// All of them, in the order of the text.
  const std::vector<Attachment>& list();

  /// Takes each path that `list` gives, even where a key holds a dot, and else reads it as `findPath` does.
  /// Fails, saying what stands there, unless that is a binary value of the kind.
  Result<Attachment> find(std::string_view path, std::optional<AttachmentKind> kind = std::nullopt);

 private:
  Result<Attachment> findAny(std::string_view path);

  std::string json_;
  std::vector<SharedTensor> tensors_;
  std::optional<Result<Json>> root_;
  std::vector<Attachment> list_;
  std::map<std::string, std::size_t, std::less<>> indexOfPath_;
};

}  // namespace tfue
