#include "Core/Onnx/DeviceChooser.h"

#include <utility>

namespace tfue {
namespace {

/// Takes plain tensors, as only those are ever borrowed.
OnnxRequest withOwnValues(const OnnxRuntime& runtime, OnnxRequest request) {
  for (OnnxValue& value : request.values) {
    const Result<ModelValue> copy = fromOnnxValue(runtime, value.get());
    if (!copy) return {};
    const Result<OnnxValue> owned = toOnnxValue(runtime, *copy, {.element = &onnxTypeOf(copy->tensor.type)});
    if (!owned) return {};
    value = *owned;
  }
  return request;
}

}  // namespace

DeviceChooser::DeviceChooser(const OnnxRuntime& runtime, std::string path, ModelOptions options,
                             std::shared_ptr<const OnnxSession> session)
    : runtime_(runtime), path_(std::move(path)), options_(options), session_(std::move(session)) {
  if (options.device != Device::Auto) {
    report_ = options.device == Device::Gpu ? "the GPU, as asked." : "the CPU, as asked.";
  }
}

Result<std::vector<OnnxValue>> DeviceChooser::run(const OnnxRequest& request, std::size_t size, bool isBorrowed) {
  if (options_.device != Device::Auto) return session_->run(request);
  std::unique_lock lock(mutex_);
  const Route route = routeFor(size);
  lock.unlock();
  Result<std::vector<OnnxValue>> onGpu = route.gpu ? route.gpu->run(request) : Failure{};
  if (onGpu) return onGpu;
  Result<std::vector<OnnxValue>> outputs = session_->run(request);
  if (!outputs || (route.wasTried && !route.gpu)) return outputs;

  lock.lock();
  if (route.gpu) {  // The inputs were sound, so the fault is the GPU's: it may be out of memory, or lost.
    routeFor(size).gpu.reset();
    report_ = "the CPU: it has failed on the GPU: " + onGpu.failure().message;
  } else if (!std::exchange(routeFor(size).wasTried, true)) {
    trial_ = worker_.post(
        [this, size, kept = isBorrowed ? withOwnValues(runtime_, request) : request] { return runTrial(kept, size); });
  }
  return outputs;
}

Done DeviceChooser::runTrial(const OnnxRequest& request, std::size_t size) {
  std::shared_ptr<const OnnxSession> gpu = gpu_.lock();
  const auto openGpu = [&] {
    const auto opened = gpu ? Result(gpu) : OnnxSession::openOnGpu(runtime_, path_, options_.threads);
    if (opened) {
      gpu = *opened;
      gpu_ = gpu;
    }
    return opened;
  };
  const DeviceChoice choice = tryDevices(runtime_, request, *session_, openGpu, isEnding_);
  const std::lock_guard lock(mutex_);
  if (choice.isGpu) routeFor(size).gpu = gpu;
  report_ = choice.report;
  return {};
}

std::string DeviceChooser::report(Seconds timeout) const {
  std::unique_lock lock(mutex_);
  if (const Future<Done> trial = trial_; trial && timeout > Seconds(0)) {
    lock.unlock();
    trial->get(timeout);
    lock.lock();
  }
  return report_;
}

}  // namespace tfue
