#pragma once

#include <memory>

#include "Components/SynthComponent.h"
#include "CoreMinimal.h"
#include "TensorFlowComponent.h"
#include "TensorFlowSpeakerComponent.generated.h"

namespace tfue {
class Speaker;
}

DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FTensorFlowSpeakingEvent, bool, bInterrupted);

/** Plays each tfue.Sound that this actor's script returns, yields or sends, in order, from its place in the level. */
UCLASS(ClassGroup = "TensorFlow", meta = (BlueprintSpawnableComponent, DisplayName = "TensorFlow Speaker"))
class TENSORFLOW_API UTensorFlowSpeakerComponent : public USynthComponent {
  GENERATED_BODY()

 public:
  UTensorFlowSpeakerComponent(const FObjectInitializer& ObjectInitializer = FObjectInitializer::Get());

  UPROPERTY(BlueprintAssignable, Category = "TensorFlow|Speaker")
  FTensorFlowPlainEvent OnSpeakingStarted;

  /** No sound waits, and every call that gave one has ended. Or else it was stopped. */
  UPROPERTY(BlueprintAssignable, Category = "TensorFlow|Speaker")
  FTensorFlowSpeakingEvent OnSpeakingFinished;

  /** A sound that cannot be played. It is logged too. */
  UPROPERTY(BlueprintAssignable, Category = "TensorFlow|Speaker")
  FTensorFlowErrorEvent OnError;

  /** Plays interleaved samples from -1 to 1, after the sounds that wait. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Speaker")
  void QueueSound(const TArray<float>& Samples, int32 SampleRate = 16000, int32 Channels = 1);

  /** Falls silent. The calls that were speaking go on, but no more of their sounds are played. */
  UFUNCTION(BlueprintCallable, Category = "TensorFlow|Speaker")
  void StopSpeaking();

  UFUNCTION(BlueprintPure, Category = "TensorFlow|Speaker")
  bool IsSpeaking() const;

  /** The loudness just now, from 0 to 1, to move a jaw with. */
  UFUNCTION(BlueprintPure, Category = "TensorFlow|Speaker")
  float GetSpeakingLevel() const;

  void BeginPlay() override;
  void TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* ThisTickFunction) override;
  void EndPlay(const EEndPlayReason::Type EndPlayReason) override;

 protected:
  bool Init(int32& SampleRate) override;
  int32 OnGenerateAudio(float* OutAudio, int32 NumSamples) override;

 private:
  friend class FTensorFlowSession;

  std::shared_ptr<tfue::Speaker> Speaker;  // Never replaced, as the audio thread reads it.
  float SecondsSilent = 0;
};
