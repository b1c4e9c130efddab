#include "Core/Scripts/Attachments.h"

#include <algorithm>

#include "Core/Json/JsonFields.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

constexpr std::string_view kPlaceholderKeys[] = {"$tensor", "$picture", "$sound", "$bytes"};
constexpr const char* kAttachmentNames[] = {"a tensor", "a picture", "a sound", "bytes"};

// A script may write a placeholder of its own, so nothing that one claims is taken on trust.
bool fitsItsKind(const Attachment& attachment) {
  const ElementType type = attachment.tensor.type;
  const Shape& shape = attachment.tensor.shape;
  switch (attachment.kind) {
    case AttachmentKind::Picture:
      return type == ElementType::UInt8 && shape.size() == 3 && !attachment.tensor.bytes.empty() &&
             (shape[2] == 1 || shape[2] == 3 || shape[2] == 4);
    case AttachmentKind::Sound:
      return type == ElementType::Float32 && shape.size() == 2 && shape[1] > 0 && attachment.sampleRate > 0;
    case AttachmentKind::Bytes:
      return type == ElementType::UInt8 && shape.size() == 1;
    case AttachmentKind::Tensor:
      break;
  }
  return true;
}

std::optional<Attachment> readPlaceholder(const Json& value, std::span<const SharedTensor> tensors, std::string path) {
  if (value.keys.empty()) return std::nullopt;
  const std::string_view* key = ranges::find(kPlaceholderKeys, value.keys[0]);
  const std::int64_t index = value.items[0].toInteger().value_or(-1);
  if (key == std::end(kPlaceholderKeys) || index < 0 || index >= std::ssize(tensors)) return std::nullopt;
  const Json* rate = findField(value, "sampleRate");
  const std::int64_t sampleRate = rate != nullptr ? rate->toInteger().value_or(0) : 0;
  Attachment attachment{static_cast<AttachmentKind>(key - kPlaceholderKeys), tensors[static_cast<std::size_t>(index)],
                        static_cast<std::uint32_t>(std::clamp<std::int64_t>(sampleRate, 0, INT32_MAX)),
                        std::move(path)};
  if (!fitsItsKind(attachment)) return std::nullopt;
  return attachment;
}

void collectAttachments(const Json& value, std::span<const SharedTensor> tensors, const std::string& path,
                        std::vector<Attachment>& found) {
  if (std::optional<Attachment> attachment = readPlaceholder(value, tensors, path)) {
    return found.push_back(std::move(*attachment));
  }
  for (std::size_t index = 0; index < value.items.size(); ++index) {
    if (value.items[index].items.empty()) continue;
    const std::string step = value.keys.empty() ? std::to_string(index) : value.keys[index];
    collectAttachments(value.items[index], tensors, path.empty() ? step : path + "." + step, found);
  }
}

std::string describePlace(std::string_view path) {
  return path.empty() ? "The result" : "\"" + std::string(path) + "\"";
}

}  // namespace

const std::vector<Attachment>& Attachments::list() {
  if (root_) return list_;
  const Result<Json>& root = root_.emplace(parseJson(json_));
  if (root) collectAttachments(*root, tensors_, "", list_);
  for (std::size_t index = 0; index < list_.size(); ++index) indexOfPath_[list_[index].path] = index;
  return list_;
}

Result<Attachment> Attachments::findAny(std::string_view path) {
  const std::vector<Attachment>& all = list();
  if (const auto listed = indexOfPath_.find(path); listed != indexOfPath_.end()) return all[listed->second];
  const Result<Json>& root = *root_;
  const std::string advice = " Return it as tfue.Tensor, tfue.Picture, tfue.Sound or bytes.";
  if (!root) return Failure{"The result is plain text, and holds no binary value." + advice};
  const Result<const Json*> value = findPath(*root, path);
  if (!value) return value.failure();
  if (std::optional<Attachment> attachment = readPlaceholder(**value, tensors_, std::string(path))) return *attachment;
  return Failure{describePlace(path) + " is " + describe(**value) + ", and no binary value." + advice};
}

Result<Attachment> Attachments::find(std::string_view path, std::optional<AttachmentKind> kind) {
  Result<Attachment> found = findAny(path);
  if (!found || !kind || found->kind == *kind) return found;
  return Failure{describePlace(path) + " is " + kAttachmentNames[static_cast<std::size_t>(found->kind)] + ", not " +
                 kAttachmentNames[static_cast<std::size_t>(*kind)] + "."};
}

}  // namespace tfue
