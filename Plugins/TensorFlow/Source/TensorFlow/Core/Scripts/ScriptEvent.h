#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "Core/Values/Result.h"
#include "Core/Values/Tensor.h"

namespace tfue {

class Scene;

/// Names one call of one script. Never 0.
using CallId = std::uint64_t;

enum class EventKind {
  SetupComplete,     ///< Also after each reload, with no `call`.
  InputResult,       ///< `text` is JSON, unless the call asked for `tensor`.
  FunctionResult,    ///< `name` is the function.
  TrainingProgress,  ///< `text` is a JSON object.
  TrainingComplete,  ///< `text` is the summary, a JSON object.
  Saved,             ///< `name` is the model's; `text` is the JSON of what the hook returned.
  Loaded,            ///< As Saved.
  Custom,            ///< The script's `callEvent(name, text)`.
  Error,             ///< `text` names the cause. `call` is 0 if no call failed, as on a script's own thread.
  PartialResult,     ///< What `call` has yielded, in the form of its result. The call goes on.
  Cancelled,
};

struct ScriptEvent {
  EventKind kind = EventKind::Error;
  CallId call = 0;  ///< Or 0. Every call ends in exactly one event, after its partial results.
  std::string name;
  std::string text;
  std::optional<SharedTensor> tensor;
  std::vector<SharedTensor> attachments;  ///< The binary values that `text` refers to: see Attachments.h.
};

/// The component, as its script sees it. Called only on the game thread, and never after EndPlay.
class ScriptListener {
 public:
  virtual ~ScriptListener() = default;

  /// May call the script, and may end it.
  virtual void onScriptEvent(const ScriptEvent& event) = 0;

  /// What the script reaches through `uobject`, or null. It is also used while the game thread waits for a call.
  virtual std::shared_ptr<Scene> scene() { return nullptr; }
};

}  // namespace tfue
