#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "Core/Onnx/ModelRun.h"
#include "Core/Onnx/Worker.h"

namespace tfue {

using LoadedModel = Result<std::shared_ptr<const OnnxModel>>;

/// Loads each model once for each set of options, off the game thread, and keeps it. Game thread only.
class ModelStore {
 public:
  static constexpr std::size_t kMaxQueuedRuns = 1024;

  ~ModelStore() { setLibrary(Failure{"The game has ended."}); }

  /// The path of ONNX Runtime's library, or why there is none. Loads wait for this, which may be installing.
  void setLibrary(Result<std::string> path) { library_.set(std::move(path)); }
  bool hasLibrary() const { return library_.get() != nullptr; }

  /// A file that has failed to load is tried again.
  Future<LoadedModel> load(const std::string& path, ModelOptions options = {});

  /// Reads the file anew. `load` goes on giving the old model until `keep` is told of this one.
  Future<LoadedModel> loadAgain(const std::string& path, ModelOptions options);
  void keep(const std::string& path, ModelOptions options, Future<LoadedModel> model);

  /// Loads and runs off the game thread, in the order of the calls. Fails if too many runs are waiting.
  Result<Future<ModelResults>> runLater(const std::string& path, ModelOptions options, ModelInputs inputs);

  /// Runs on this thread, having waited for up to `timeout` for the model to load.
  ModelResults runNow(const std::string& path, ModelOptions options, ModelInputs inputs, Seconds timeout);

  /// A line for the log about each device that a model has taken since the last call, unless the CPU was asked for.
  std::vector<std::string> takeDeviceReports();

  /// The device that was last reported for a file, in words that follow "runs on". Empty if there is none yet.
  std::string deviceOf(const std::string& path) const;

 private:
  struct Entry {
    Future<LoadedModel> model;
    std::string reported;
  };

  LoadedModel loadOnWorker(const std::string& path, ModelOptions options) const;

  Pending<Result<std::string>> library_;
  std::map<std::pair<std::string, ModelOptions>, Entry> models_;
  std::map<std::string, std::string> devices_;
  std::atomic<std::size_t> queuedRuns_ = 0;
  Worker worker_;
};

}  // namespace tfue
