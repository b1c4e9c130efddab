#include "Core/Onnx/DeviceTrial.h"

#include <algorithm>
#include <cmath>

#include "Core/Platform/System.h"
#include "Core/Values/Floats.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

constexpr int kMostTrialRuns = 7;
constexpr Seconds kTrialTime{1};          // For each device, after which no further run starts.
constexpr Seconds kLeastGpuRun{100e-6};   // Handing work to a GPU and waiting for it takes longer than this.
constexpr double kGpuShareToWin = 0.8;    // The GPU also has to draw the game, so a close call goes to the CPU.
constexpr float kTrialTolerance = 0.01f;  // Of an output's largest value.

struct TrialRuns {
  std::vector<ModelValue> outputs;
  Seconds fastest{1e9};
};

Result<TrialRuns> timeRuns(const OnnxRuntime& runtime, const OnnxRequest& request, const OnnxSession& session,
                           const std::atomic<bool>& shouldStop) {
  // The first run is not timed: it allocates, and on a GPU it compiles the shaders.
  const Result<std::vector<OnnxValue>> first = session.run(request);
  if (!first) return first.failure();
  TrialRuns runs;
  for (const OnnxValue& value : *first) {
    Result<ModelValue> output = fromOnnxValue(runtime, value.get());
    if (!output) return output.failure();
    runs.outputs.push_back(std::move(*output));
  }
  const Clock::time_point deadline = deadlineAfter(kTrialTime);
  for (int count = 0; count < kMostTrialRuns && Clock::now() < deadline && !shouldStop; ++count) {
    const Clock::time_point start = Clock::now();
    if (const auto outputs = session.run(request); !outputs) return outputs.failure();
    runs.fastest = std::min(runs.fastest, Seconds(Clock::now() - start));
  }
  return runs;
}

bool outputsAgree(const ModelValue& one, const ModelValue& other) {
  if (one.tensor.shape != other.tensor.shape || one.texts != other.texts) return false;
  if (one.tensor.bytes == other.tensor.bytes) return true;
  const OnnxType::Kind kind = onnxTypeOf(one.tensor.type).kind;
  if (kind != OnnxType::Kind::Float && kind != OnnxType::Kind::SmallFloat) return false;
  const std::vector<float> values = floatsOf(one);
  float largest = 0;
  for (const float value : values) {
    if (isFinite(value)) largest = std::max(largest, std::fabs(value));
  }
  return ranges::equal(values, floatsOf(other), [&](float first, float second) {
    if (isFinite(first) && isFinite(second)) return std::fabs(first - second) <= kTrialTolerance * largest;
    return std::bit_cast<std::uint32_t>(first) == std::bit_cast<std::uint32_t>(second) ||
           (isNan(first) && isNan(second));
  });
}

std::string describeMilliseconds(Seconds time) {
  const double parts = time.count() < 1e-3 ? 1000 : 10;
  return numberText(std::round(time.count() * 1000 * parts) / parts) + " ms";
}

}  // namespace

DeviceChoice tryDevices(const OnnxRuntime& runtime, const OnnxRequest& request, const OnnxSession& cpu,
                        const std::function<Result<std::shared_ptr<const OnnxSession>>()>& openGpu,
                        const std::atomic<bool>& shouldStop) {
  const auto keepCpu = [](const std::string& reason) { return DeviceChoice{false, "the CPU: " + reason}; };
  if (const auto found = findGpu(runtime); !found) return keepCpu(found.failure().message);
  const Result<TrialRuns> onCpu = timeRuns(runtime, request, cpu, shouldStop);
  if (!onCpu || shouldStop) return keepCpu("the devices could not be compared.");
  const std::string cpuTime = describeMilliseconds(onCpu->fastest);
  if (onCpu->fastest < kLeastGpuRun) return keepCpu(cpuTime + " a run, which is too short to gain from a GPU.");

  const Result<std::shared_ptr<const OnnxSession>> gpu = openGpu();
  const Result<TrialRuns> onGpu = gpu ? timeRuns(runtime, request, **gpu, shouldStop) : gpu.failure();
  if (!onGpu) return keepCpu("it fails on the GPU: " + onGpu.failure().message);
  if (!ranges::equal(onCpu->outputs, onGpu->outputs, outputsAgree)) return keepCpu("the GPU gives other outputs.");
  const std::string gpuTime = describeMilliseconds(onGpu->fastest);
  if (onGpu->fastest > kGpuShareToWin * onCpu->fastest) {
    return keepCpu(cpuTime + " a run, against " + gpuTime + " on the GPU.");
  }
  return {true, "the GPU: " + gpuTime + " a run, against " + cpuTime + " on the CPU."};
}

}  // namespace tfue
