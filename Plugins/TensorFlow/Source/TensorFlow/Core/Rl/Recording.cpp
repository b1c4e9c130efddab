#include "Core/Rl/Recording.h"

#include <chrono>

#include "Core/Link/Frame.h"
#include "Core/Rl/StepMessages.h"

namespace tfue {
namespace {

constexpr std::string_view kRecordingFormat = "tfue-recording-1";
constexpr std::uint8_t kStepTerminated = 1;
constexpr std::uint8_t kStepTruncated = 2;

void appendBytes(std::vector<std::byte>& out, std::span<const std::byte> bytes) {
  out.insert(out.end(), bytes.begin(), bytes.end());
}

}  // namespace

Result<Recording> Recording::create(const std::string& folder, const AgentDescription& agent, StepTiming timing) {
  std::string layout = groupLayoutJson(AgentGroup(agent), timing);
  // The time comes first, so that the names sort as the plays were made.
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const std::string name = std::to_string(std::chrono::duration_cast<std::chrono::milliseconds>(now).count());
  Result<AppendFile> file =
      AppendFile::create(folder + "/" + name + "-" + randomHex(3) + ".tfuerec",
                         encodeFrame({.kind = FrameKind::Layout, .name = kRecordingFormat, .text = layout}));
  if (!file) return file.failure();
  return Recording(std::move(*file), std::move(layout));
}

bool Recording::isFor(const AgentDescription& agent, StepTiming timing) const {
  return layout_ == groupLayoutJson(AgentGroup(agent), timing);
}

Result<std::uint64_t> Recording::begin(const AgentGroup& group, std::size_t row) {
  appendFrame(frame_, {.kind = FrameKind::Reset, .id = episodes_});
  addObservation(group, group.observations, row);
  addMask(group, row);
  if (const Status written = finishFrame(); !written) return written.failure();
  return episodes_++;
}

Status Recording::step(std::uint64_t episode, std::span<const float> action, float reward, const AgentGroup& group,
                       std::size_t row) {
  appendFrame(frame_, {.kind = FrameKind::Step, .id = episode});
  addAction(action, reward);
  addObservation(group, group.observations, row);
  addMask(group, row);
  return finishFrame();
}

Status Recording::end(std::uint64_t episode, std::span<const float> action, float reward, const AgentGroup& group,
                      std::size_t row, std::size_t ending) {
  const std::string metrics = writeJson(metricsJson(group.finalMetrics[ending]));
  const std::uint8_t flags = group.terminated[row] != 0 ? kStepTerminated : kStepTruncated;
  appendFrame(frame_, {.kind = FrameKind::Step, .flags = flags, .id = episode, .text = metrics});
  addAction(action, reward);
  addObservation(group, group.finalObservations, ending);
  frame_.resize(frame_.size() + group.maskSize, std::byte{1});
  if (const Status written = finishFrame(); !written) return written;
  return file_.flush();
}

Status Recording::stop(std::uint64_t episode) {
  appendFrame(frame_, {.kind = FrameKind::Endings, .id = episode});
  if (const Status written = finishFrame(); !written) return written;
  return file_.flush();
}

void Recording::addAction(std::span<const float> action, float reward) {
  appendBytes(frame_, std::as_bytes(action));
  appendBytes(frame_, std::as_bytes(std::span(&reward, 1)));
}

void Recording::addObservation(const AgentGroup& group, const std::vector<std::vector<std::byte>>& arrays,
                               std::size_t row) {
  for (std::size_t field = 0; field < arrays.size(); ++field) {
    appendBytes(frame_, std::span(arrays[field]).subspan(row * group.rowBytes(field), group.rowBytes(field)));
  }
}

void Recording::addMask(const AgentGroup& group, std::size_t row) {
  appendBytes(frame_, std::as_bytes(std::span(group.masks).subspan(row * group.maskSize, group.maskSize)));
}

Status Recording::finishFrame() {
  tfue::finishFrame(frame_, 0);
  const Status written = file_.append(frame_);
  frame_.clear();
  return written;
}

}  // namespace tfue
