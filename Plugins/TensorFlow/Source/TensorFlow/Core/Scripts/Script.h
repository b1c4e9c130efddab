#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "Core/Images/Pixels.h"
#include "Core/Scene/SceneSession.h"
#include "Core/Scripts/CallMap.h"
#include "Core/Scripts/ScriptLink.h"

namespace tfue {

class Speaker;
struct AudioChunk;
struct SpeechEvent;

/// An argument of a custom function that travels as binary.
struct NamedTensor {
  std::string name;
  TensorRecipe tensor;
};

/// One component's script, from BeginPlay to EndPlay. `ScriptHost::beginPlay` makes it.
///
/// Game thread only. Nothing waits unless it says so or `isBlocking` is set. Arguments are copied before a function
/// returns. A call that cannot be made still ends in one Error event, at the next tick.
/// ScriptCalls.cpp and ScriptAudio.cpp make the calls, ScriptOutcomes.cpp ends them, ScriptScene.cpp serves the scene,
/// and ScriptLifecycle.cpp has the rest.
class Script final : private ScriptLink::Owner, public std::enable_shared_from_this<Script> {
 public:
  static constexpr std::size_t kMostPendingCalls = 16384;
  static constexpr std::size_t kMostPendingBytes = kMaxFrameSize;

  /// Without a context, as after the host's shutdown, the script has ended from the start.
  Script(HostContext* context, ScriptOptions options, ScriptListener& listener, PlayId play);

  CallId sendJson(std::string_view json);

  /// `onJsonInput({"pixels": [grey, ...], "size": {"x": W, "y": H}})`, though the pixels travel as binary.
  CallId sendTexture(const ImageView& image, bool invert);
  CallId sendTensor(const TensorRecipe& tensor, ResultForm form = ResultForm::Json);
  CallId sendFloatArray(std::span<const float> values, ResultForm form = ResultForm::Json);

  /// `onAudioInput(samples, sampleRate)`. Never waits, and ends in no event if the hook returns None.
  CallId sendAudio(const TensorRecipe& samples, std::uint32_t sampleRate);

  /// `onUtterance(samples, sampleRate)`, with mono samples that the game has cut out itself.
  CallId sendUtterance(std::span<const float> samples, int sampleRate);

  /// What a capture has heard: a chunk to `onAudioInput`, and an utterance to `onUtterance`. A script needs only one of
  /// the two. Neither waits, and either ends in no event if it returns None. The start of speech makes no call, and
  /// returns 0.
  CallId hear(const AudioChunk& chunk);
  CallId hear(const SpeechEvent& speech, bool interrupts);

  /// Stops the speaker, and cancels every call of `onUtterance`.
  void interrupt();

  /// From now on it plays the script's sounds. Null disconnects it.
  void setSpeaker(std::shared_ptr<Speaker> speaker);

  /// `onTensorInput`, but while the script is busy with one of these only the latest is kept. Never waits.
  void streamTensor(const TensorView& tensor);

  /// A function with annotated or several parameters reads `argument` as JSON, and takes each tensor by its name.
  CallId callFunction(std::string_view name, std::string_view argument, std::span<const NamedTensor> tensors = {},
                      ResultForm form = ResultForm::Json);

  /// Waits for setup and then for the answer, serving scene requests meanwhile. Fails at once while packages
  /// install. On timeout the call is cancelled. A failure is also one Error event.
  Result<std::string> callFunctionAndWait(std::string_view name, std::string_view argument);

  CallId beginTraining();
  void stopTraining();
  CallId saveModel(std::string_view name);
  CallId loadModel(std::string_view name);

  /// Ends a call in a Cancelled event, at the next tick, and nothing more is heard of it. One that waits never runs, a
  /// stream is closed, and a plain function sees `isCancelled`. False if the call's outcome has come already.
  bool cancel(CallId call);

  /// Cancels every input, function and load. Setup, training and saves go on.
  void cancelAll();

  /// For a call that the host cannot make, such as one with a null texture.
  CallId failCall(std::string message);

  /// Stops training, cancels streams, and lets other calls finish unseen. Call it before the listener is destroyed.
  void endPlay();

  /// Those that have yet to end.
  std::size_t pendingCalls() const { return pending_.size() - givenUpCalls_; }
  bool isPending(CallId call) const;
  bool isSetUp() const { return isSetUp_; }
  bool isTraining() const { return isSetUp_ && pendingTrainings_ > 0; }

 private:
  friend class HostContext;
  friend class ScriptHost;

  struct PendingCall {
    FrameKind kind = FrameKind::Open;
    std::string name;
    std::size_t size = 0;
    bool isInternal = false;  ///< No one asked for it, so its loss is not reported.
    bool isGivenUp = false;   ///< It has had its Error or Cancelled, but Python has yet to finish it.
    std::optional<ScriptEvent>* waiter = nullptr;
  };

  using PendingCalls = CallMap<PendingCall>;

  // Calls.
  CallId submit(Frame frame, std::span<const TensorRecipe> tensors = {}, bool isInternal = false);
  Result<std::size_t> admit(const Frame& frame, std::span<const TensorRecipe> tensors) const;
  CallId finishIfBlocking(CallId call);
  std::optional<ScriptEvent> await(CallId call, bool staysQueued);
  void cancelWhere(bool (*isChosen)(FrameKind));
  void timeOut(CallId call, const std::string& why);
  void giveUp(CallId call, ScriptEvent event);
  void onAnswer(Reply& reply);
  void onPartialResult(Reply& reply);
  void sendLatestOfStream();
  void finish(PendingCalls::iterator call, ScriptEvent* event);
  void queue(ScriptEvent&& event);
  void deliver(const ScriptEvent& event);

  // Lifecycle.
  void start();
  void advance(Clock::time_point now);
  bool mustWaitForEarlierScript(Clock::time_point now) const;
  void trainIfScriptWants();
  void watchDeadlines(Clock::time_point now);
  void onStopOverdue(Clock::time_point now);
  void watchForStall(Clock::time_point now);
  void resetStallWatch();
  void onLoss();
  void onReloaded();
  void handleReply(Reply& reply);
  void sendStop(FrameKind kind);
  void sendStopSignal();
  bool isLive() const { return listener_ != nullptr; }
  bool isFinished() const { return !isLive() && !link_; }
  bool isFinishing(Clock::time_point now) const;
  bool isSaving(Clock::time_point now) const;
  bool isHeldUpByTraining() const { return options_.isBlocking && pendingTrainings_ > 0; }
  bool isPaused() const;  ///< By a debugger. No timeout runs meanwhile.

  // The scene.
  std::string openScene();
  bool serveNextRequest();
  void serveRequest(const Reply& request);
  void dropRequests();
  bool sendTick();
  void repeatHeldInput();
  void sendSceneEvent(const std::string& event);
  bool isRepeatedError(const std::string& text);
  void hideOutcomeOfSceneCall(Reply& reply);
  bool isSceneEventCall(CallId call) const;

  std::vector<std::byte> openingFrame(const PythonEnvironment& environment) override;
  void onOpen() override;
  void onReply(Reply& reply) override;

  HostContext* context_;  // Not to be used once the script has finished.
  const ScriptOptions options_;
  ScriptListener* listener_;
  const PlayId play_;
  std::shared_ptr<Speaker> speaker_;

  std::unique_ptr<ScriptLink> link_;  // Null once Python is lost for good, or has finished.
  std::string failure_;
  bool isLossReported_ = false;
  Clock::time_point reconnectAfter_;
  bool isSetUp_ = false;
  bool hasBeenSetUp_ = false;

  CallId lastCall_ = 0;
  CallId openCall_ = 0;
  CallId lastStop_ = 0;
  PendingCalls pending_;
  std::size_t pendingBytes_ = 0;
  std::size_t givenUpCalls_ = 0;
  std::set<CallId> cancelling_;  // Their Cancelled event waits for the tick, behind partial results to drop.
  std::size_t pendingTrainings_ = 0;

  std::shared_ptr<SceneSession> scene_;
  std::deque<Reply> heldReplies_;  // From the oldest request that has not been served.
  CallId tickCall_ = 0;
  std::set<std::string> failedLines_;  // Whose errors have been reported lately.
  Clock::time_point failedLinesExpire_;
  bool isWaitingForScene_ = false;
  bool isServingScene_ = false;
  bool isTicking_ = false;

  CallId streamCall_ = 0;
  Tensor latestOfStream_;
  bool hasLatestOfStream_ = false;

  std::optional<Clock::time_point> stallDeadline_;
  std::optional<Clock::time_point> stopDeadline_;
  Clock::time_point saveDeadline_;
  bool isStallReported_ = false;
  bool isPauseReported_ = false;
  bool reportsSaving_ = false;
  bool isLongSaveReported_ = false;
  bool hasPythonFinished_ = false;
};

}  // namespace tfue
