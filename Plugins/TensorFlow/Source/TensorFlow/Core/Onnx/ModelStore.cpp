#include "Core/Onnx/ModelStore.h"

namespace tfue {

Future<LoadedModel> ModelStore::load(const std::string& path) {
  Future<LoadedModel>& model = models_[path];
  const LoadedModel* loaded = model ? model->get() : nullptr;
  if (!model || (loaded != nullptr && !*loaded)) model = loadAgain(path);
  return model;
}

Future<LoadedModel> ModelStore::loadAgain(const std::string& path) {
  return worker_.post([this, path] { return loadOnWorker(path); });
}

Result<Future<FloatResults>> ModelStore::runLater(const std::string& path, std::vector<FloatTensor> inputs) {
  if (queuedRuns_ >= kMaxQueuedRuns) {
    return Failure{std::to_string(kMaxQueuedRuns) + " model runs are waiting already. Start them less often."};
  }
  ++queuedRuns_;
  return worker_.post([this, model = load(path), tensors = std::move(inputs)]() -> FloatResults {
    --queuedRuns_;
    const LoadedModel& loaded = *model->get();  // Its job came before this one.
    if (!loaded) return loaded.failure();
    return runOnFloats(**loaded, tensors);
  });
}

FloatResults ModelStore::runNow(const std::string& path, const std::vector<FloatTensor>& inputs, Seconds patience) {
  const Future<LoadedModel> model = load(path);
  if (!hasLibrary()) return Failure{"ONNX Runtime is not ready: the project's packages are being installed."};
  const LoadedModel* loaded = model->get(patience);
  if (loaded == nullptr) return Failure{path + " is still loading after " + describe(patience) + "."};
  if (!*loaded) return loaded->failure();
  return runOnFloats(***loaded, inputs);
}

LoadedModel ModelStore::loadOnWorker(const std::string& path) const {
  const Result<std::string>* library = nullptr;
  while (library == nullptr) library = library_.get(std::chrono::hours(1));
  if (!*library) return library->failure();
  const Result<const OnnxRuntime*> runtime = OnnxRuntime::load(**library);
  if (!runtime) return runtime.failure();
  return OnnxModel::load(**runtime, path);
}

}  // namespace tfue
