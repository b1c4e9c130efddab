#pragma once

#include <atomic>
#include <bit>
#include <compare>
#include <map>
#include <memory>
#include <string>

#include "Core/Onnx/DeviceTrial.h"
#include "Core/Onnx/Worker.h"

namespace tfue {

enum class Device : std::uint8_t {
  Auto,  ///< The faster one, once that is known, and the CPU until then.
  Cpu,
  Gpu,  ///< Fails where there is none.
};

struct ModelOptions {
  Device device = Device::Cpu;
  int threads = 1;  ///< How many cores a run may use, and 0 is all. More than one takes cores that the game may need.

  auto operator<=>(const ModelOptions&) const = default;
};

/// Runs a model's requests on the device that its options ask for. Any thread may use it.
///
/// Which device is faster depends on the inputs' size. So with Auto, the first request of each size is answered by the
/// CPU, and is then tried on both devices by a thread of the chooser's own. No run waits for that.
class DeviceChooser {
 public:
  /// `session` is on the GPU if the options ask for that, and otherwise on the CPU.
  DeviceChooser(const OnnxRuntime& runtime, std::string path, ModelOptions options,
                std::shared_ptr<const OnnxSession> session);
  ~DeviceChooser() { isEnding_ = true; }

  ModelOptions options() const { return options_; }

  /// `size` is the count of the inputs' elements. `isBorrowed` says that their memory lasts only for this call.
  Result<std::vector<OnnxValue>> run(const OnnxRequest& request, std::size_t size, bool isBorrowed);

  /// The latest choice, in words that follow "runs on". Empty until Auto has made one. It waits for up to `timeout`
  /// for a trial that is under way.
  std::string report(Seconds timeout) const;

 private:
  struct Route {
    std::shared_ptr<const OnnxSession> gpu;  ///< Null for the CPU.
    bool wasTried = false;
  };

  /// Sizes within a factor of four share a route.
  Route& routeFor(std::size_t size) { return routes_[(std::bit_width(size) + 1) / 2]; }
  Done runTrial(const OnnxRequest& request, std::size_t size);

  const OnnxRuntime& runtime_;
  const std::string path_;
  const ModelOptions options_;
  const std::shared_ptr<const OnnxSession> session_;
  std::weak_ptr<const OnnxSession> gpu_;  ///< Only the routes keep it, so a GPU that always loses holds no weights.

  mutable Mutex mutex_;
  std::map<std::size_t, Route> routes_;
  std::string report_;
  Future<Done> trial_;
  std::atomic<bool> isEnding_ = false;
  Worker worker_;
};

}  // namespace tfue
