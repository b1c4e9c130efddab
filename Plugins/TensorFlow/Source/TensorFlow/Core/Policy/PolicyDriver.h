#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "Core/Onnx/ModelStore.h"
#include "Core/Policy/PolicyLoop.h"
#include "Core/Policy/PolicyWatcher.h"

namespace tfue {

struct PolicyOptions {
  std::string file;          ///< Empty: the agent chooses its own actions, from a player's input or by its logic.
  bool isSampled = false;    ///< Else it takes the likeliest action.
  bool isOffThread = false;  ///< Decides between frames. Until a decision is in, the last action goes on.
  std::uint64_t seed = 0;    ///< An arena takes its first agent's.
  std::string recordTo;      ///< The folder for its episodes. Empty: they are not recorded.
  Device device = Device::Cpu;
};

/// Drives a game's agents with policy files, through the hooks that training uses. In a frame, each network runs once
/// for all its agents that are due. Each frame: beforeTick, tick the world, afterTick.
///
/// Agents change to a newer version of their file about a second after it is written.
///
/// Game thread only, and it never waits. Hooks and listeners may add and remove agents.
class PolicyDriver {
 public:
  PolicyDriver(ModelStore& models, PolicyListener listener)
      : models_(models), listener_(std::move(listener)), watcher_(models) {}

  /// Once its file has loaded, the agent joins its arena's episode if one is under way, and otherwise starts one.
  void add(std::shared_ptr<Agent> agent, PolicyOptions options);

  /// Its action is released, and it gets no more hooks. The others of its arena go on.
  void remove(const Agent& agent, const Departure& departure = {});

  /// `timing` is the game's decision period, which an agent takes as it starts.
  void beforeTick(StepTiming timing);

  /// `delta` is the frame's game time, which may vary: agents decide as often as they did in training.
  void afterTick(double delta);

  /// A file is loading, or a decision is being made off the game thread.
  bool isBusy() const;

 private:
  struct Newcomer {
    std::shared_ptr<Agent> agent;
    PolicyOptions options;
    Future<LoadedModel> model;  ///< Null without a file.

    bool isLoading() const { return model && model->get() == nullptr; }
  };

  /// The arenas that decide on one thread.
  struct Lane {
    std::vector<std::shared_ptr<PolicyLoop>> loops;
    std::vector<std::shared_ptr<PolicyLoop>> crowdsWithRoom;
    std::vector<std::shared_ptr<PolicyBatch>> batches;
  };

  struct NamedArena {
    std::weak_ptr<PolicyLoop> loop;
    Lane* lane = nullptr;
  };

  void admitNewcomers();
  Status admit(const std::vector<Newcomer>& members);
  std::shared_ptr<PolicyLoop> seat(Roster roster, const std::vector<PolicyBinding>& bindings, std::uint64_t seed,
                                   Lane& lane);
  Status join(const Newcomer& newcomer, const NamedArena& home);
  Result<PolicyBinding> bind(const Newcomer& newcomer, const AgentDescription& description, StepTiming timing,
                             Lane& lane);
  Result<std::shared_ptr<PolicyBatch>> batchFor(const std::shared_ptr<const OnnxModel>& model,
                                                const AgentDescription& description, StepTiming timing, Lane& lane);
  Result<std::shared_ptr<Recording>> recordingFor(const std::string& folder, const AgentDescription& description,
                                                  StepTiming timing);

  // In PolicyReload.cpp.
  void reloadChangedFiles();
  Status reload(const std::string& path, const std::shared_ptr<const OnnxModel>& model);

  /// Whether any arena has asked for a decision.
  static bool advance(Lane& lane, double delta, bool canSubmit);

  ModelStore& models_;
  StepTiming timing_;
  PolicyListener listener_;
  std::vector<Newcomer> newcomers_;
  std::unordered_map<const Agent*, std::weak_ptr<PolicyLoop>> homes_;  ///< Of all who were added and not removed.
  std::map<const OnnxModel*, PolicyFile> files_;
  std::map<std::string, NamedArena> namedArenas_;
  std::multimap<std::string, std::shared_ptr<Recording>> recordings_;  ///< By folder.
  PolicyWatcher watcher_;
  Lane onThread_;
  Lane offThread_;
  Future<Done> flight_;  ///< While set, the worker owns the batches of `offThread_`.
  Worker worker_;
};

}  // namespace tfue
