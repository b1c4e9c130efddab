#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "Core/Onnx/OnnxSession.h"

namespace tfue {

struct DeviceChoice {
  bool isGpu = false;
  std::string report;  ///< The device and the reason, such as "the GPU: 2.1 ms a run, against 31 ms on the CPU."
};

/// Runs a request several times on each session. The GPU is chosen if it gives the CPU's outputs, and clearly sooner.
/// It opens no session on the GPU for a request that the CPU answers sooner than any GPU could.
/// tfue/inference/devices.py has the same rules.
DeviceChoice tryDevices(const OnnxRuntime& runtime, const OnnxRequest& request, const OnnxSession& cpu,
                        const std::function<Result<std::shared_ptr<const OnnxSession>>()>& openGpu,
                        const std::atomic<bool>& shouldStop);

}  // namespace tfue
