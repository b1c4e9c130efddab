#include "TensorFlowSpeakerComponent.h"

#include "Core/Scripts/Speaker.h"
#include "Scripts/TensorFlowSession.h"
#include "TensorFlowCoreTypes.h"

UTensorFlowSpeakerComponent::UTensorFlowSpeakerComponent(const FObjectInitializer& ObjectInitializer)
    : Super(ObjectInitializer), Speaker(std::make_shared<tfue::Speaker>()) {
  PrimaryComponentTick.bCanEverTick = true;
  NumChannels = 1;
  bAllowSpatialization = true;
  bOverrideAttenuation = true;  // A sound with no attenuation has no place either.
}

void UTensorFlowSpeakerComponent::BeginPlay() {
  Super::BeginPlay();
  SetComponentTickEnabled(true);
  if (const TSharedPtr<FTensorFlowSession> Session = FTensorFlowSession::Beside(*this)) {
    Session->GetScript().setSpeaker(Speaker);
  }
}

void UTensorFlowSpeakerComponent::TickComponent(float DeltaTime, ELevelTick TickType,
                                                FActorComponentTickFunction* ThisTickFunction) {
  Super::TickComponent(DeltaTime, TickType, ThisTickFunction);
  Speaker->tick(DeltaTime);
  // It holds one of the mixer's voices only while it speaks, and until the mixer's buffers have played out.
  SecondsSilent = IsSpeaking() ? 0 : SecondsSilent + DeltaTime;
  if (IsSpeaking() && !IsPlaying()) Start();
  if (SecondsSilent > 1 && IsPlaying()) Stop();
  SetComponentTickEnabled(true);  // Stopping deactivates a component, which would end its ticks.

  using EKind = tfue::SpeakerEvent::Kind;
  while (const std::optional<tfue::SpeakerEvent> Event = Speaker->nextEvent()) {
    if (Event->kind == EKind::Started) {
      OnSpeakingStarted.Broadcast();
    } else if (Event->kind != EKind::Error) {
      OnSpeakingFinished.Broadcast(Event->kind == EKind::Interrupted);
    } else {
      const FString Message = TensorFlow::FromUtf8(Event->error);
      UE_LOG(LogTensorFlow, Error, TEXT("Speaker: %s"), *Message);
      OnError.Broadcast(Message);
    }
  }
}

void UTensorFlowSpeakerComponent::EndPlay(const EEndPlayReason::Type EndPlayReason) {
  if (const TSharedPtr<FTensorFlowSession> Session = FTensorFlowSession::Beside(*this)) {
    Session->GetScript().setSpeaker(nullptr);
  }
  StopSpeaking();
  Stop();
  Super::EndPlay(EndPlayReason);
}

void UTensorFlowSpeakerComponent::QueueSound(const TArray<float>& Samples, int32 SampleRate, int32 Channels) {
  Speaker->play(TensorFlow::ToSpan(Samples), SampleRate, Channels);
}

void UTensorFlowSpeakerComponent::StopSpeaking() {
  Speaker->stop();
}

bool UTensorFlowSpeakerComponent::IsSpeaking() const {
  return Speaker->isSpeaking();
}

float UTensorFlowSpeakerComponent::GetSpeakingLevel() const {
  return Speaker->level();
}

bool UTensorFlowSpeakerComponent::Init(int32& SampleRate) {
  NumChannels = 1;
  SampleRate = tfue::Speaker::kSampleRate;
  return true;
}

int32 UTensorFlowSpeakerComponent::OnGenerateAudio(float* OutAudio, int32 NumSamples) {
  Speaker->render({OutAudio, static_cast<std::size_t>(NumSamples)});
  return NumSamples;
}
