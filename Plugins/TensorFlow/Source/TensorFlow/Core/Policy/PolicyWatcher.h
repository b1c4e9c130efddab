#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "Core/Files/FileVersion.h"
#include "Core/Onnx/ModelStore.h"

namespace tfue {

/// Notices that a policy file has changed, and loads it again. Game thread only, but the disk is read off it.
class PolicyWatcher {
 public:
  struct Update {
    std::string path;
    ModelOptions options;
    Future<LoadedModel> model;  ///< Ready.
  };

  explicit PolicyWatcher(ModelStore& models) : models_(models) {}

  /// Call it before the file is first loaded.
  void watch(const std::string& path, ModelOptions options);

  /// The files that have been loaded again since the last call, or have failed to. Each version comes once.
  std::vector<Update> poll();

 private:
  struct Watched {
    FileVersion loaded{};
    FileVersion seen{};
    Future<FileVersion> look;
    Future<LoadedModel> model;
  };

  ModelStore& models_;
  std::map<std::pair<std::string, ModelOptions>, Watched> files_;
  Clock::time_point nextLook_;
  Worker worker_;
};

}  // namespace tfue
