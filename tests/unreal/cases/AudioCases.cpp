#include <thread>

#include "AudioCaptureCore.h"
#include "CaseScripts.h"
#include "TFAudioCaptureComponent.h"

namespace {

/// A constant level, from the device's thread, in blocks of 10 ms.
void SpeakIntoMicrophone(float Level, int32 Blocks, int32 Rate, int32 Channels) {
  const std::vector<float> Block(Rate / 100 * Channels, Level);
  std::thread([&] {
    while (Blocks-- > 0) Audio::FAudioCapture::StandInSpeak(Block.data(), Rate / 100, Channels, Rate, 0, false);
  }).join();
}

UTFAudioCaptureComponent* NewCapture(
    std::string& Heard, UTFAudioCaptureComponent* Capture = Case::NewComponent<UTFAudioCaptureComponent>()) {
  Capture->OnAudioData.StandInListen(
      [&](const TArray<uint8>& Bytes, float) { Heard += Case::Show(Bytes.Num()) + " "; });
  Capture->OnCaptureFinished.StandInListen([&](const TArray<uint8>& Bytes, float Level) {
    Heard += "finished " + Case::Show(Bytes.Num()) + " at " + Case::Show(Level).substr(0, 3) + " ";
  });
  Capture->OnError.StandInListen([&](const FString& Message) { Heard += Case::Show(Message); });
  Capture->GetOwner()->DispatchBeginPlay();
  return Capture;
}

}  // namespace

CASE(EveryComponentHearsEverySampleOfTheOneCapture) {
  std::string First, Second;
  UTFAudioCaptureComponent *Starter = NewCapture(First), *Other = NewCapture(Second);
  Starter->StartCapture();
  Other->Options.SampleRate = 8000;
  Other->StartCapture();
  SpeakIntoMicrophone(0.25f, 60, 44100, 2);
  StandIn::Tick();
  EXPECT_EQUAL(First, "16000 ");
  SpeakIntoMicrophone(0.25f, 50, 44100, 2);
  Other->StopCapture();
  EXPECT_EQUAL(First, "16000 16000 3200 finished 3200 at 0.2 ");
  EXPECT_EQUAL(Second, First);
  EXPECT(!Starter->IsCapturing() && !Audio::FAudioCapture::StandInSpeak);
}

CASE(AHandlerMayStopTheCaptureAndEndPlayStopsItToo) {
  std::string First, Second;
  UTFAudioCaptureComponent *Starter = NewCapture(First), *Other = NewCapture(Second);
  Starter->OnAudioData.StandInListen([&](const TArray<uint8>&, float) { Starter->StopCapture(); });
  Starter->StartCapture();
  SpeakIntoMicrophone(-1, 70, 16000, 1);
  StandIn::Tick();
  EXPECT_EQUAL(Second, "16000 6400 finished 6400 at 1.0 ");

  First.clear();
  Other->StartCapture();
  Other->GetOwner()->Destroy();
  EXPECT_EQUAL(First, "finished 0 at 0.0 ");
}

CASE(ACaptureThatCannotStartSaysWhy) {
  std::string Heard;
  UTFAudioCaptureComponent* Capture = NewCapture(Heard);
  Audio::FAudioCapture::bStandInConnected = false;
  Capture->StartCapture();
  Capture->StopCapture();
  EXPECT_EQUAL(Heard, "No microphone could be opened. Connect one, and let this program use it.");
  Capture->Options.BitsPerSample = 12;
  Capture->StartCapture();
  EXPECT_CONTAINS(Heard, "cannot have 12 bits");
  Capture->bSendToScript = true;
  Capture->StartCapture();
  EXPECT_CONTAINS(Heard, "the actor has no TensorFlow component");

  TArray<uint8> Raw = {1};
  Capture->ConvertWavToRaw({'R', 'I', 'F', 'F'}, Raw, Capture->Options);
  EXPECT(Raw.IsEmpty() && !Capture->IsCapturing());
  EXPECT_CONTAINS(Heard, "not a WAV file");
}

CASE(AudioStreamsToTheScriptAsNumpy) {
  Case::FPlay Play(R"(
    def onAudioInput(self, samples, rate):
        return [samples.shape, str(samples.dtype), rate, round(float(np.median(samples)), 3)])");
  std::string Heard;
  UTFAudioCaptureComponent* Capture = NewCapture(Heard, NewObject<UTFAudioCaptureComponent>(Play->GetOwner()));
  EXPECT_EQUAL(Play.Next(), "Setup");
  Capture->bSendToScript = true;
  Capture->ChunkSeconds = 0.1f;
  Capture->Options = {.SampleRate = 8000, .Channels = 2};
  Capture->StartCapture();
  SpeakIntoMicrophone(0.5f, 15, 48000, 1);
  Capture->StopCapture();
  EXPECT_EQUAL(Play.Next(), R"(Results [[800,2],"float32",8000,0.5])");
  EXPECT_EQUAL(Play.Next(), R"(Results [[400,2],"float32",8000,0.5])");
}
