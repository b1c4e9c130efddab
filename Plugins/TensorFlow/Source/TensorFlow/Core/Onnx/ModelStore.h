#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "Core/Onnx/FloatRun.h"
#include "Core/Onnx/OnnxModel.h"
#include "Core/Onnx/Worker.h"

namespace tfue {

using LoadedModel = Result<std::shared_ptr<const OnnxModel>>;

/// Gives the path of ONNX Runtime's library. It runs off the game thread, and may take minutes.
using LibraryFinder = std::function<Result<std::string>(const std::function<bool()>& shouldGiveUp)>;

/// Loads each model once, off the game thread, and keeps it. Game thread only.
class ModelStore {
 public:
  static constexpr std::size_t kMaxQueuedRuns = 1024;

  explicit ModelStore(LibraryFinder findLibrary) : findLibrary_(std::move(findLibrary)) {}
  ~ModelStore() { isClosing_ = true; }

  /// A file that has failed to load is tried again.
  Future<LoadedModel> load(const std::string& path);

  /// Loads and runs off the game thread, in the order of the calls. Fails if too many runs are waiting.
  Result<Future<FloatResults>> runLater(const std::string& path, std::vector<FloatTensor> inputs);

  /// Runs on this thread, having waited for up to `patience` for the model to load.
  FloatResults runNow(const std::string& path, const std::vector<FloatTensor>& inputs, Seconds patience);

 private:
  LoadedModel loadOnWorker(const std::string& path);

  LibraryFinder findLibrary_;
  std::optional<Result<const OnnxRuntime*>> runtime_;  ///< The worker's.
  std::map<std::string, Future<LoadedModel>> models_;
  std::atomic<std::size_t> queuedRuns_ = 0;
  std::atomic<bool> isClosing_ = false;
  Worker worker_;
};

}  // namespace tfue
