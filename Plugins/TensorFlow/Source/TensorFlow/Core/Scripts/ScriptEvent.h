#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "Core/Values/Result.h"
#include "Core/Values/Tensor.h"

namespace tfue {

/// Names one call of one script. Never 0.
using CallId = std::uint64_t;

enum class EventKind {
  SetupComplete,
  InputResult,       ///< `text` is JSON, unless the call asked for `tensor`.
  FunctionResult,    ///< `name` is the function.
  TrainingProgress,  ///< `text` is a JSON object.
  TrainingComplete,  ///< `text` is the summary, a JSON object.
  Saved,             ///< `name` is the model's; `text` is the JSON of what the hook returned.
  Loaded,            ///< As Saved.
  Custom,            ///< The script's `callEvent(name, text)`.
  Error,             ///< `text` names the cause. `call` is 0 if no call failed, as on a script's own thread.
};

struct ScriptEvent {
  EventKind kind = EventKind::Error;
  CallId call = 0;  ///< The call that this event ends, or 0. Every call ends in exactly one event.
  std::string name;
  std::string text;
  std::optional<Tensor> tensor;
};

/// The component, as its script sees it. Called only on the game thread, and never after EndPlay.
class ScriptListener {
 public:
  virtual ~ScriptListener() = default;

  /// May call the script, and may end it.
  virtual void onScriptEvent(const ScriptEvent& event) = 0;

  /// Serve `tf_component.uobject`. Values are JSON text. Also called while the game thread waits for a call.
  virtual Result<std::string> getProperty(const std::string& name) = 0;
  virtual Status setProperty(const std::string& name, const std::string& json) = 0;
};

}  // namespace tfue
