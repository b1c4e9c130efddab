#include "TFAudioCaptureComponent.h"

#include <utility>

#include "Audio/TensorFlowMicrophone.h"
#include "Core/Audio/Wav.h"
#include "GameFramework/Actor.h"
#include "Scripts/TensorFlowSession.h"
#include "TensorFlowCoreTypes.h"
#include "UObject/WeakObjectPtrTemplates.h"

namespace TensorFlow {
namespace {

using FAudioListener = TWeakObjectPtr<UTFAudioCaptureComponent>;

/// The one capture of the process.
struct FSharedCapture {
  FTensorFlowMicrophone Microphone;
  FAudioListener Starter;
  TArray<FAudioListener> Listeners;
  bool bIsDelivering = false;
};

FSharedCapture& SharedCapture() {
  static FSharedCapture Capture;
  return Capture;
}

tfue::AudioFormat FormatOf(const FTensorFlowAudioOptions& Options) {
  return {Options.SampleRate, Options.BitsPerSample, Options.Channels};
}

template <typename T>
bool AudioSucceeded(const tfue::Result<T>& Result, UTFAudioCaptureComponent& Component) {
  if (!Succeeded(Result, TEXT("Audio Capture"))) Component.OnError.Broadcast(FromUtf8(Result.failure().message));
  return static_cast<bool>(Result);
}

TSharedPtr<FTensorFlowSession> SessionToSendTo(const UTFAudioCaptureComponent& Component) {
  return Component.bSendToScript ? FTensorFlowSession::Beside(Component) : nullptr;
}

void BroadcastChunk(const FTensorFlowAudioEvent& Event, const tfue::AudioChunk& Chunk) {
  Event.Broadcast(ToArray(tfue::encodePcm(Chunk.samples, Chunk.format.bitsPerSample)), tfue::peakLevel(Chunk.samples));
}

void DeliverHeard(UTFAudioCaptureComponent& Component, const tfue::AudioChunk& Chunk) {
  if (const TSharedPtr<FTensorFlowSession> Session = SessionToSendTo(Component)) Session->GetScript().hear(Chunk);
  BroadcastChunk(Component.OnAudioData, Chunk);
}

void DeliverHeard(UTFAudioCaptureComponent& Component, const tfue::SpeechEvent& Speech) {
  if (const TSharedPtr<FTensorFlowSession> Session = SessionToSendTo(Component)) {
    Session->GetScript().hear(Speech, Component.bInterruptOnSpeech);
  }
  if (Speech.kind == tfue::SpeechEvent::Kind::Started) return Component.OnSpeechStarted.Broadcast();
  Component.OnUtterance.Broadcast(ToArray(Speech.samples), tfue::UtteranceDetector::kSampleRate);
  if (Speech.kind == tfue::SpeechEvent::Kind::Ended) Component.OnSpeechEnded.Broadcast();
}

void DeliverHeard(UTFAudioCaptureComponent& Component, const tfue::CaptureEnd& End) {
  BroadcastChunk(Component.OnCaptureFinished, End.lastChunk);
}

void DeliverAudio() {
  FSharedCapture& Capture = SharedCapture();
  // A handler may stop the capture. The loop that is already running then delivers the rest, in order.
  if (std::exchange(Capture.bIsDelivering, true)) return;
  while (const std::optional<tfue::CaptureEvent> Heard = Capture.Microphone.Next()) {
    const TArray<FAudioListener> Listeners = Capture.Listeners;
    for (const FAudioListener& Listener : Listeners) {
      if (Listener.IsValid()) std::visit([&](const auto& Each) { DeliverHeard(*Listener.Get(), Each); }, *Heard);
    }
  }
  Capture.bIsDelivering = false;
}

}  // namespace
}  // namespace TensorFlow

UTFAudioCaptureComponent::UTFAudioCaptureComponent() {
  PrimaryComponentTick.bCanEverTick = true;
  PrimaryComponentTick.bTickEvenWhenPaused = true;
}

void UTFAudioCaptureComponent::BeginPlay() {
  TensorFlow::SharedCapture().Listeners.AddUnique(this);
  Super::BeginPlay();
}

void UTFAudioCaptureComponent::TickComponent(float DeltaTime, ELevelTick TickType,
                                             FActorComponentTickFunction* ThisTickFunction) {
  Super::TickComponent(DeltaTime, TickType, ThisTickFunction);
  TensorFlow::DeliverAudio();
}

void UTFAudioCaptureComponent::EndPlay(const EEndPlayReason::Type EndPlayReason) {
  TensorFlow::FSharedCapture& Capture = TensorFlow::SharedCapture();
  const TensorFlow::FAudioListener Self(this);
  if (Capture.Starter == Self) StopCapture();
  Capture.Listeners.Remove(Self);
  Super::EndPlay(EndPlayReason);
}

void UTFAudioCaptureComponent::StartCapture() {
  using namespace TensorFlow;
  if (IsCapturing()) return;
  const tfue::CaptureOptions Chosen{FormatOf(Options), ChunkSeconds, {SpeechHoldSeconds, LongestUtteranceSeconds}};
  const bool bHasScript = GetOwner() && GetOwner()->FindComponentByClass<UTensorFlowComponent>();
  const tfue::Status Started = bSendToScript && !bHasScript
                                   ? tfue::Failure{"Send To Script is set, but the actor has no TensorFlow component."}
                                   : SharedCapture().Microphone.Start(Microphone, Chosen);
  if (AudioSucceeded(Started, *this)) SharedCapture().Starter = this;
}

void UTFAudioCaptureComponent::StopCapture() {
  TensorFlow::SharedCapture().Microphone.Stop();
  TensorFlow::DeliverAudio();
}

TArray<FString> UTFAudioCaptureComponent::GetMicrophones() {
  return FTensorFlowMicrophone::GetDeviceNames();
}

bool UTFAudioCaptureComponent::IsCapturing() const {
  return TensorFlow::SharedCapture().Microphone.IsCapturing();
}

void UTFAudioCaptureComponent::ConvertRawToWav(const TArray<uint8>& InBytes, TArray<uint8>& OutBytes) {
  using namespace TensorFlow;
  const tfue::Result<std::vector<uint8>> File = tfue::writeWav(FormatOf(Options), ToSpan(InBytes));
  OutBytes = AudioSucceeded(File, *this) ? ToArray(*File) : TArray<uint8>();
}

void UTFAudioCaptureComponent::ConvertWavToRaw(const TArray<uint8>& InBytes, TArray<uint8>& OutBytes,
                                               FTensorFlowAudioOptions& OutOptions) {
  const tfue::Result<tfue::Pcm> File = tfue::readWav(TensorFlow::ToSpan(InBytes));
  const tfue::Pcm Read = TensorFlow::AudioSucceeded(File, *this) ? *File : tfue::Pcm();
  OutBytes = TensorFlow::ToArray(Read.bytes);
  OutOptions.SampleRate = Read.format.sampleRate;
  OutOptions.BitsPerSample = Read.format.bitsPerSample;
  OutOptions.Channels = Read.format.channels;
}
