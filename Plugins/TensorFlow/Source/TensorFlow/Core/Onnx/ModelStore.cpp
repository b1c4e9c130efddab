#include "Core/Onnx/ModelStore.h"

namespace tfue {

Future<LoadedModel> ModelStore::load(const std::string& path, ModelOptions options) {
  Future<LoadedModel>& model = models_[{path, options}].model;
  const LoadedModel* loaded = model ? model->get() : nullptr;
  if (!model || (loaded != nullptr && !*loaded)) model = loadAgain(path, options);
  return model;
}

Future<LoadedModel> ModelStore::loadAgain(const std::string& path, ModelOptions options) {
  return worker_.post([this, path, options] { return loadOnWorker(path, options); });
}

void ModelStore::keep(const std::string& path, ModelOptions options, Future<LoadedModel> model) {
  models_[{path, options}].model = std::move(model);
}

Result<Future<ModelResults>> ModelStore::runLater(const std::string& path, ModelOptions options, ModelInputs inputs) {
  if (queuedRuns_ >= kMaxQueuedRuns) {
    return Failure{std::to_string(kMaxQueuedRuns) + " model runs are waiting already. Start them less often."};
  }
  ++queuedRuns_;
  return worker_.post([this, model = load(path, options), given = std::move(inputs)]() mutable -> ModelResults {
    --queuedRuns_;
    const LoadedModel& loaded = *model->get();  // Its job came before this one.
    if (!loaded) return loaded.failure();
    return runModel(**loaded, std::move(given));
  });
}

ModelResults ModelStore::runNow(const std::string& path, ModelOptions options, ModelInputs inputs, Seconds timeout) {
  const Future<LoadedModel> model = load(path, options);
  if (!hasLibrary()) return Failure{"ONNX Runtime is not ready: the project's packages are being installed."};
  const LoadedModel* loaded = model->get(timeout);
  if (loaded == nullptr) return Failure{path + " is still loading after " + describe(timeout) + "."};
  if (!*loaded) return loaded->failure();
  return runModel(***loaded, std::move(inputs));
}

std::vector<std::string> ModelStore::takeDeviceReports() {
  std::vector<std::string> lines;
  for (auto& [key, entry] : models_) {
    const LoadedModel* loaded = entry.model->get();
    if (loaded == nullptr || !*loaded) continue;
    const std::string report = (**loaded)->deviceReport();
    if (report == entry.reported) continue;
    const auto& [path, options] = key;
    entry.reported = report;
    devices_[path] = report;
    if (options.device != Device::Cpu) lines.push_back(path + " runs on " + report);
  }
  return lines;
}

std::string ModelStore::deviceOf(const std::string& path) const {
  const auto device = devices_.find(path);
  return device != devices_.end() ? device->second : "";
}

LoadedModel ModelStore::loadOnWorker(const std::string& path, ModelOptions options) const {
  const Result<std::string>* library = nullptr;
  while (library == nullptr) library = library_.get(std::chrono::hours(1));
  if (!*library) return library->failure();
  const Result<const OnnxRuntime*> runtime = OnnxRuntime::load(**library);
  if (!runtime) return runtime.failure();
  return OnnxModel::load(**runtime, path, options);
}

}  // namespace tfue
