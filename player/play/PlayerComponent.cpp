#include "play/PlayerComponent.h"

#include "Core/Audio/AudioChunker.h"
#include "Core/Audio/Wav.h"
#include "Core/Link/TensorCodec.h"
#include "play/Fields.h"

namespace tfue::player {
namespace {

ScriptOptions optionsFrom(std::string_view text) {
  Fields fields;
  fields.add(text);
  ScriptOptions options;
  fields.read("module", options.module);
  fields.read("token", options.remoteToken);
  fields.read("train", options.shouldTrain);
  fields.read("retrain", options.shouldRetrain);
  fields.read("blocking", options.isBlocking);
  fields.read("verbose", options.isVerbose);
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
    case EventKind::Error:
      break;
  }
  return "OnError";
}

std::string_view textOf(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

PlayerComponent::PlayerComponent(ScriptHost& host, DriverPipes& pipes, const Message& begin)
    : pipes_(pipes), id_(begin.id), script_(host.beginPlay(optionsFrom(begin.text), *this)) {}

void PlayerComponent::obey(const Message& command) {
  const std::string& verb = command.name;
  if (verb == "json") {
    script_->sendJson(command.text);
  } else if (verb == "call") {
    script_->callFunction(command.text, textOf(command.data));
  } else if (verb == "call-and-wait") {
    const Result<std::string> result = script_->callFunctionAndWait(command.text, textOf(command.data));
    if (result) onScriptEvent({.kind = EventKind::FunctionResult, .name = command.text, .text = *result});
  } else if (verb == "wav") {
    if (const Status sent = sendWav(command.data); !sent) script_->failCall(sent.failure().message);
  } else if (verb == "train") {
    script_->beginTraining();
  } else if (verb == "stop") {
    script_->stopTraining();
  } else if (verb == "save") {
    script_->saveModel(command.text);
  } else if (verb == "load") {
    script_->loadModel(command.text);
  } else if (verb == "property") {
    properties_[command.text] = textOf(command.data);
  } else if (verb == "idle") {
    isIdleAwaited_ = true;
  } else {
    obeyWithTensor(command);
  }
}

void PlayerComponent::obeyWithTensor(const Message& command) {
  const std::string& verb = command.name;
  const Result<TensorView> tensor = decodeTensor(command.data);
  const ResultForm form = command.flags != 0 ? ResultForm::Tensor : ResultForm::Json;
  if (!tensor) {
    script_->failCall(tensor.failure().message);
  } else if (verb == "tensor") {
    script_->sendTensor(*tensor, form);
  } else if (verb == "stream") {
    script_->streamTensor(*tensor);
  } else if (verb == "floats") {
    script_->sendFloatArray({reinterpret_cast<const float*>(tensor->bytes.data()), tensor->bytes.size() / 4}, form);
  } else if (verb == "texture" && tensor->shape.size() == 3) {
    const ImageView image{PixelFormat::Rgba8,
                          static_cast<std::size_t>(tensor->shape[1]),
                          static_cast<std::size_t>(tensor->shape[0]),
                          {reinterpret_cast<const std::uint8_t*>(tensor->bytes.data()), tensor->bytes.size()}};
    script_->sendTexture(image, command.flags != 0);
  } else {
    script_->failCall("The player has no command named " + verb + ".");
  }
}

Status PlayerComponent::sendWav(std::span<const std::byte> file) {
  const Result<Pcm> pcm = readWav({reinterpret_cast<const std::uint8_t*>(file.data()), file.size()});
  if (!pcm) return pcm.failure();
  if (pcm->bytes.empty()) return Failure{"The WAV file holds no samples."};
  const AudioFormat& format = pcm->format;
  AudioChunker chunker{AudioFormat()};
  const Status pushed = chunker.push(decodePcm(pcm->bytes, format.bitsPerSample), format.sampleRate, format.channels);
  chunker.finish();
  for (const AudioChunk& chunk : chunker.take()) {
    script_->sendAudio(chunk.view(), static_cast<std::uint32_t>(chunk.format.sampleRate));
  }
  return pushed;
}

void PlayerComponent::reportIfIdle() {
  if (!isIdleAwaited_ || script_->pendingCalls() > 0) return;
  isIdleAwaited_ = false;
  pipes_.report("Idle", id_);
}

void PlayerComponent::onScriptEvent(const ScriptEvent& event) {
  if (event.tensor) {
    const TensorRecipe copy = event.tensor->view();
    const std::vector<std::byte> frame = encodeFrame({}, {&copy, 1});
    pipes_.report("OnTensorResult", id_, {}, std::span(frame).subspan(kFrameHeaderSize));
  } else {
    pipes_.report(nameOf(event.kind), id_, event.text, std::as_bytes(std::span(event.name)));
  }
}

Result<std::string> PlayerComponent::getProperty(const std::string& name) {
  if (!properties_.contains(name)) return Failure{"The component has no property named " + name + "."};
  return properties_.at(name);
}

Status PlayerComponent::setProperty(const std::string& name, const std::string& json) {
  if (const Result<std::string> old = getProperty(name); !old) return old.failure();
  properties_[name] = json;
  return Done{};
}

}  // namespace tfue::player
