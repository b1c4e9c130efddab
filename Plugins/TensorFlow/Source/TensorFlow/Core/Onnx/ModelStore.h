#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "Core/Onnx/FloatRun.h"
#include "Core/Onnx/OnnxModel.h"
#include "Core/Onnx/Worker.h"

namespace tfue {

using LoadedModel = Result<std::shared_ptr<const OnnxModel>>;

/// Loads each model once, off the game thread, and keeps it. Game thread only.
class ModelStore {
 public:
  static constexpr std::size_t kMaxQueuedRuns = 1024;

  ~ModelStore() { setLibrary(Failure{"The game has ended."}); }

  /// The path of ONNX Runtime's library, or why there is none. Loads wait for this, which may be installing.
  void setLibrary(Result<std::string> path) { library_.set(std::move(path)); }
  bool hasLibrary() const { return library_.get() != nullptr; }

  /// A file that has failed to load is tried again.
  Future<LoadedModel> load(const std::string& path);

  /// Reads the file anew. `load` goes on giving the old model until `keep` is told of this one.
  Future<LoadedModel> loadAgain(const std::string& path);
  void keep(const std::string& path, Future<LoadedModel> model) { models_[path] = std::move(model); }

  /// Loads and runs off the game thread, in the order of the calls. Fails if too many runs are waiting.
  Result<Future<FloatResults>> runLater(const std::string& path, std::vector<FloatTensor> inputs);

  /// Runs on this thread, having waited for up to `patience` for the model to load.
  FloatResults runNow(const std::string& path, const std::vector<FloatTensor>& inputs, Seconds patience);

 private:
  LoadedModel loadOnWorker(const std::string& path) const;

  Pending<Result<std::string>> library_;
  std::map<std::string, Future<LoadedModel>> models_;
  std::atomic<std::size_t> queuedRuns_ = 0;
  Worker worker_;
};

}  // namespace tfue
