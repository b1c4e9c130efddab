#pragma once

#include <memory>
#include <string>

#include "Core/Scripts/ScriptHost.h"
#include "play/DriverPipes.h"
#include "play/PlayerMicrophone.h"
#include "play/PlayerSpeaker.h"
#include "scene/PlayerScene.h"

namespace tfue::player {

/// Stands where the Unreal component does: turns the driver's commands into calls, and events into reports.
class PlayerComponent final : private ScriptListener {
 public:
  /// `begin` is the command that starts the play, with the component's options.
  PlayerComponent(ScriptHost& host, DriverPipes& pipes, std::shared_ptr<Level> level, const Message& begin);
  ~PlayerComponent() override;

  bool isSetUp() const { return script_->isSetUp(); }

  void handle(Message& command);

  /// Call before the host's tick: passes on what the microphone has heard.
  void listen();

  /// Call after the host's tick: tells a driver that asked when what it awaits is over.
  void reportIfIdle();

  /// Call between frames. In an engine, this is the work of the audio thread.
  void playSound();

 private:
  enum class Awaited { AllCalls, LastCalls, Microphone, Sound };

  static Awaited awaitedBy(const Message& idle);
  bool isBusy(Awaited awaited) const;
  void hear(const SpeechEvent& speech);
  void makeCall(Message& command);
  CallId callWithTensors(const Message& command, const std::vector<SharedTensor>& tensors);
  CallId callFunction(const Message& command, const std::vector<SharedTensor>& tensors);

  void onScriptEvent(const ScriptEvent& event) override;
  std::shared_ptr<Scene> scene() override { return scene_; }
  void onDestroyed();

  DriverPipes& pipes_;
  const std::uint64_t id_;
  const std::shared_ptr<PlayerScene> scene_;
  std::shared_ptr<Script> script_;
  std::vector<CallId> lastCalls_;  // Of the last command that made any.
  std::optional<Awaited> awaited_;
  bool isDestroyed_ = false;

  UtteranceOptions utteranceOptions_;
  bool isRealTime_ = false;
  bool interrupts_ = false;
  bool hasHeardSpeech_ = false;  // In the file that is playing.
  CallId lastUtterance_ = 0;
  std::unique_ptr<PlayerMicrophone> microphone_;
  std::unique_ptr<PlayerSpeaker> speaker_;
};

}  // namespace tfue::player
