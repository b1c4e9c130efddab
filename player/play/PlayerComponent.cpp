#include "play/PlayerComponent.h"

#include <sstream>
#include <utility>

#include "Core/Link/TensorCodec.h"
#include "Core/Values/Ranges.h"
#include "play/Fields.h"

namespace tfue::player {
namespace {

ScriptOptions optionsFrom(std::string_view text) {
  Fields fields;
  fields.add(text);
  ScriptOptions options;
  fields.read("module", options.module);
  fields.read("token", options.remoteToken);
  fields.read("allow_remote_scene", options.allowsRemoteScene);
  fields.read("train", options.shouldTrain);
  fields.read("retrain", options.shouldRetrain);
  fields.read("blocking", options.isBlocking);
  fields.read("verbose", options.isVerbose);
  fields.read("restart", options.isRestart);
  fields.read("timeout", options.timeout);
  fields.read("setup_timeout", options.setupTimeout);
  fields.read("tensorflow_mode", options.tensorFlowMode);

  const std::map<std::string, Placement> local = {{"auto", Placement::Auto},
                                                  {"embedded", Placement::Embedded},
                                                  {"process", Placement::Process},
                                                  {"own-process", Placement::OwnProcess}};
  std::string placement = "auto";
  fields.read("placement", placement);
  options.placement = local.contains(placement) ? local.at(placement) : Placement::Remote;
  if (options.placement == Placement::Remote) options.remoteAddress = placement;
  return options;
}

const char* nameOf(EventKind kind) {
  switch (kind) {
    case EventKind::SetupComplete:
      return "OnSetupComplete";
    case EventKind::InputResult:
      return "OnInputResults";
    case EventKind::FunctionResult:
      return "CustomFunctionResult";
    case EventKind::TrainingProgress:
      return "OnTrainingProgress";
    case EventKind::TrainingComplete:
      return "OnTrainingComplete";
    case EventKind::Saved:
      return "OnModelSaved";
    case EventKind::Loaded:
      return "OnModelLoaded";
    case EventKind::Custom:
      return "OnEvent";
    case EventKind::PartialResult:
      return "OnPartialResult";
    case EventKind::Cancelled:
      return "OnCancelled";
    case EventKind::Error:
      break;
  }
  return "OnError";
}

ResultForm formOf(const Message& command) {
  return command.flags != 0 ? ResultForm::Tensor : ResultForm::Json;
}

std::string_view textOf(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

PlayerComponent::PlayerComponent(ScriptHost& host, DriverPipes& pipes, std::shared_ptr<Level> level,
                                 const Message& begin)
    : pipes_(pipes),
      id_(begin.id),
      scene_(std::make_shared<PlayerScene>(std::move(level), [this] { onDestroyed(); })),
      script_(host.beginPlay(optionsFrom(begin.text), *this)) {
  Fields fields;
  fields.add(begin.text);
  bool records = false;
  Seconds hold(utteranceOptions_.holdSeconds);
  fields.read("real_time", isRealTime_);
  fields.read("interrupts", interrupts_);
  fields.read("records", records);
  fields.read("hold", hold);
  utteranceOptions_.holdSeconds = hold.count();
  if (isRealTime_ || records) speaker_ = std::make_unique<PlayerSpeaker>(*script_, pipes, id_, isRealTime_, records);
  if (!scene_->isValid(scene_->component())) onDestroyed();
}

PlayerComponent::~PlayerComponent() {
  script_->endPlay();
}

void PlayerComponent::onDestroyed() {
  isDestroyed_ = true;
  script_->endPlay();
  pipes_.report("Log", 0, {.name = "info", .text = "The component's actor was destroyed, which ends its play."});
}

PlayerComponent::Awaited PlayerComponent::awaitedBy(const Message& idle) {
  if (idle.text == "heard") return Awaited::Microphone;
  if (idle.text == "sound") return Awaited::Sound;
  return idle.flags != 0 ? Awaited::LastCalls : Awaited::AllCalls;
}

void PlayerComponent::handle(Message& command) {
  const std::string& verb = command.name;
  if (verb == "stop") {
    script_->stopTraining();
  } else if (verb == "cancel" && command.text.empty()) {
    script_->cancelAll();
    lastCalls_.clear();
  } else if (verb == "cancel") {
    script_->cancel(std::strtoull(command.text.c_str(), nullptr, 10));
  } else if (verb == "property") {
    if (Result<Json> value = parseJson(textOf(command.data))) scene_->addVariable(command.text, std::move(*value));
  } else if (verb == "idle") {
    awaited_ = awaitedBy(command);
  } else if (verb == "last-call") {
    pipes_.report("Idle", id_, {.call = lastCalls_.empty() ? 0 : lastCalls_.back()});
  } else if (isDestroyed_) {
    pipes_.report("OnError", id_, {.text = "The component's actor has been destroyed, so its play has ended."});
  } else {
    lastCalls_.clear();
    makeCall(command);
  }
}

void PlayerComponent::makeCall(Message& command) {
  const std::string& verb = command.name;
  if (verb == "json") {
    lastCalls_.push_back(script_->sendJson(command.text));
  } else if (verb == "wav") {
    if (!microphone_) microphone_ = std::make_unique<PlayerMicrophone>(utteranceOptions_, isRealTime_);
    if (const Status added = microphone_->add(command.data); !added) script_->failCall(added.failure().message);
  } else if (verb == "train") {
    lastCalls_.push_back(script_->beginTraining());
  } else if (verb == "save") {
    lastCalls_.push_back(script_->saveModel(command.text));
  } else if (verb == "load") {
    lastCalls_.push_back(script_->loadModel(command.text));
  } else if (const auto tensors = decodeTensors(std::move(command.data)); tensors && !tensors->empty()) {
    lastCalls_.push_back(callWithTensors(command, *tensors));
  } else {
    script_->failCall("The player cannot read a command named " + verb + ". " + tensors.failure().message);
  }
}

CallId PlayerComponent::callWithTensors(const Message& command, const std::vector<SharedTensor>& tensors) {
  const std::string& verb = command.name;
  const TensorView& tensor = tensors.front();
  if (verb == "call" || verb == "call-and-wait") return callFunction(command, tensors);
  if (verb == "tensor") return script_->sendTensor(tensor, formOf(command));
  if (verb == "stream") {
    script_->streamTensor(tensor);
    return 0;
  }
  if (verb == "floats") {
    const auto* values = reinterpret_cast<const float*>(tensor.bytes.data());
    return script_->sendFloatArray({values, tensor.bytes.size() / sizeof *values}, formOf(command));
  }
  if (verb == "texture" && tensor.shape.size() == 3) {
    const ImageView image{PixelFormat::Rgba8,
                          static_cast<std::size_t>(tensor.shape[1]),
                          static_cast<std::size_t>(tensor.shape[0]),
                          {reinterpret_cast<const std::uint8_t*>(tensor.bytes.data()), tensor.bytes.size()}};
    return script_->sendTexture(image, command.flags != 0);
  }
  return script_->failCall("The player has no command named " + verb + ".");
}

// The text holds the function's name and its tensors', each after a NUL. The first tensor is the argument's text.
CallId PlayerComponent::callFunction(const Message& command, const std::vector<SharedTensor>& tensors) {
  std::istringstream names(command.text);
  std::string function;
  std::getline(names, function, '\0');
  std::vector<NamedTensor> named;
  std::string name;
  for (std::size_t index = 1; index < tensors.size() && std::getline(names, name, '\0'); ++index) {
    named.push_back({name, tensors[index].view()});
  }
  const std::string_view argument = textOf(tensors.front().bytes);
  if (command.name == "call") return script_->callFunction(function, argument, named, formOf(command));
  const Result<std::string> result = script_->callFunctionAndWait(function, argument);
  if (result) onScriptEvent({.kind = EventKind::FunctionResult, .name = function, .text = *result});
  return 0;
}

void PlayerComponent::listen() {
  if (!microphone_) return;
  for (const CaptureEvent& event : microphone_->poll()) {
    if (const auto* chunk = std::get_if<AudioChunk>(&event)) lastCalls_.push_back(script_->hear(*chunk));
    if (const auto* speech = std::get_if<SpeechEvent>(&event)) hear(*speech);
    if (std::holds_alternative<CaptureEnd>(event) && !std::exchange(hasHeardSpeech_, false)) {
      pipes_.report("Log", id_,
                    {.name = "info", .text = "No speech was found in the file, so onUtterance is not called."});
    }
  }
}

void PlayerComponent::hear(const SpeechEvent& speech) {
  hasHeardSpeech_ = true;
  if (isRealTime_ && speech.kind != SpeechEvent::Kind::Split) {
    pipes_.report(speech.kind == SpeechEvent::Kind::Started ? "OnSpeechStarted" : "OnSpeechEnded", id_, {});
  }
  if (const CallId call = script_->hear(speech, interrupts_)) {
    lastUtterance_ = call;
    lastCalls_.push_back(call);
  }
}

void PlayerComponent::playSound() {
  if (speaker_) speaker_->play();
}

bool PlayerComponent::isBusy(Awaited awaited) const {
  const bool isCapturing = microphone_ && microphone_->isCapturing();
  const bool isSpeaking = isRealTime_ && speaker_->isSpeaking();
  switch (awaited) {
    case Awaited::Microphone:
      return isCapturing;
    case Awaited::Sound:
      return !isSpeaking && script_->pendingCalls() > 0;
    case Awaited::LastCalls:
      return isCapturing || isSpeaking ||
             ranges::any_of(lastCalls_, [this](CallId call) { return script_->isPending(call); });
    case Awaited::AllCalls:
      break;
  }
  return isCapturing || isSpeaking || script_->pendingCalls() > 0;
}

void PlayerComponent::reportIfIdle() {
  if (!awaited_ || isBusy(*awaited_)) return;
  pipes_.report("Idle", id_, {.call = awaited_ == Awaited::Microphone ? std::exchange(lastUtterance_, 0) : 0});
  awaited_.reset();
}

void PlayerComponent::onScriptEvent(const ScriptEvent& event) {
  const bool isTensorResult = event.tensor && event.kind != EventKind::PartialResult;
  pipes_.report(isTensorResult ? "OnTensorResult" : nameOf(event.kind), id_, event);
}

}  // namespace tfue::player
