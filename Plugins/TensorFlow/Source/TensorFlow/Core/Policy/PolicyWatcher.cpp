#include "Core/Policy/PolicyWatcher.h"

#include <utility>

namespace tfue {
namespace {

constexpr Seconds kFileLookInterval{0.25};

}  // namespace

void PolicyWatcher::watch(const std::string& path, ModelOptions options) {
  if (!files_.contains({path, options})) files_[{path, options}].loaded = fileVersion(path);
}

std::vector<PolicyWatcher::Update> PolicyWatcher::poll() {
  std::vector<Update> updates;
  if (files_.empty() || Clock::now() < nextLook_) return updates;
  nextLook_ = deadlineAfter(kFileLookInterval);
  for (auto& [key, file] : files_) {
    const auto& [path, options] = key;
    if (file.model && file.model->get() != nullptr) updates.push_back({path, options, std::exchange(file.model, {})});
    if (file.model || (file.look && file.look->get() == nullptr)) continue;
    if (file.look) {
      // The same in two looks, so that a file that is being copied is left until it is whole.
      const FileVersion version = *file.look->get();
      const bool isSettled = std::exchange(file.seen, version) == version && version != FileVersion{};
      if (isSettled && std::exchange(file.loaded, version) != version) file.model = models_.loadAgain(path, options);
    }
    file.look = worker_.post([name = path] { return fileVersion(name); });
  }
  return updates;
}

}  // namespace tfue
