// The part of PolicyDriver that changes agents over to a newer version of their file.

#include <utility>

#include "Core/Policy/PolicyDriver.h"
#include "Core/Values/Ranges.h"

namespace tfue {

// Only while no decision has been asked for, as a batch holds those.
void PolicyDriver::reloadChangedFiles() {
  for (const PolicyWatcher::Update& update : watcher_.poll()) {
    const LoadedModel& model = *update.model->get();
    const Status status = model ? reload(update.path, *model) : model.failure();
    if (status) models_.keep(update.path, update.options, update.model);

    for (Lane* lane : {&onThread_, &offThread_}) {
      std::erase_if(lane->batches, [](const std::shared_ptr<PolicyBatch>& batch) { return batch.use_count() == 1; });
    }
    files_.clear();
    if (listener_.onReload) listener_.onReload(update.path, status);
  }
}

// All agents of the file change over, or none.
Status PolicyDriver::reload(const std::string& path, const std::shared_ptr<const OnnxModel>& model) {
  std::vector<std::pair<std::shared_ptr<PolicyBatch>*, std::shared_ptr<PolicyBatch>>> changes;
  Status status = Done{};
  for (Lane* lane : {&onThread_, &offThread_}) {
    for (const std::shared_ptr<PolicyLoop>& loop : lane->loops) {
      loop->rebind([&](const AgentDescription& agent, std::shared_ptr<PolicyBatch>& batch) {
        if (!status || batch->model().path() != path || batch->model().options() != model->options()) return;
        const Result<std::shared_ptr<PolicyBatch>> newer = batchFor(model, agent, loop->timing(), *lane);
        if (newer) {
          changes.emplace_back(&batch, *newer);
        } else {
          status = newer.failure();
        }
      });
    }
  }
  if (!status) return status;
  for (auto& [batch, newer] : changes) *batch = std::move(newer);
  return Done{};
}

}  // namespace tfue
