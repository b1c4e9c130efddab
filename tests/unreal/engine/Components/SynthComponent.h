#pragma once

// Evidence: SpeechToLife's UAudioGeneratorSynthComponent, and the properties and nodes that the editor shows.

#include "Components/SceneComponent.h"

class USynthComponent : public USceneComponent {
  STAND_IN_CLASS(USynthComponent, USceneComponent)
  USynthComponent(const FObjectInitializer& = FObjectInitializer::Get()) {}
  void Start() { bStandInPlaying = Init(StandInSampleRate); }
  void Stop() { bStandInPlaying = false; }
  bool IsPlaying() const { return bStandInPlaying; }

  /// What the audio thread would take.
  std::vector<float> StandInRender(int32 Samples) {
    std::vector<float> Out(static_cast<std::size_t>(Samples), 9.0f);
    Out.resize(static_cast<std::size_t>(bStandInPlaying ? OnGenerateAudio(Out.data(), Samples) : 0));
    return Out;
  }

  bool bAllowSpatialization = false;
  bool bOverrideAttenuation = false;
  int32 StandInSampleRate = 44100;

 protected:
  virtual bool Init(int32& SampleRate) { return true; }
  virtual int32 OnGenerateAudio(float* OutAudio, int32 NumSamples) { return 0; }

  int32 NumChannels = 2;

 private:
  bool bStandInPlaying = false;
};
