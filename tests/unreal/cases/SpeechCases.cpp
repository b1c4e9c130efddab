#include <algorithm>
#include <cmath>
#include <thread>

#include "AudioCaptureCore.h"
#include "CaseScripts.h"
#include "Components/TextRenderComponent.h"
#include "Core/Audio/Wav.h"
#include "TFAudioCaptureComponent.h"
#include "TensorFlowCompanionSample.h"
#include "TensorFlowSpeakerComponent.h"
#include "TensorFlowVoiceCommandsSample.h"

namespace {

/// One of the samples' recordings and a second of silence, from the device's thread.
void SayRecording(const std::string& Name) {
  std::ifstream File(STAND_IN_PLUGIN_FOLDER "/../../samples/" + Name + ".wav", std::ios::binary);
  const std::vector<uint8> Bytes(std::istreambuf_iterator<char>(File), {});
  const tfue::Result<tfue::Pcm> Recording = tfue::readWav(Bytes);
  EXPECT(Recording);
  std::vector<float> Samples = tfue::decodePcm(Recording->bytes, 16);
  Samples.resize(Samples.size() + 16000);
  const auto Count = static_cast<int32>(Samples.size());
  std::thread([&] { Audio::FAudioCapture::StandInSpeak(Samples.data(), Count, 1, 16000, 0, false); }).join();
}

UTensorFlowSpeakerComponent* NewSpeaker(std::string& Events, UTensorFlowSpeakerComponent* Speaker) {
  Speaker->OnSpeakingStarted.StandInListen([&] { Events += "started "; });
  Speaker->OnSpeakingFinished.StandInListen([&](bool bWasCut) { Events += bWasCut ? "interrupted " : "finished "; });
  Speaker->OnError.StandInListen([&](const FString& Message) { Events += Case::Show(Message); });
  return Speaker;
}

std::vector<float> RenderOnAudioThread(UTensorFlowSpeakerComponent* Speaker, int32 Samples) {
  std::vector<float> Out;
  std::thread([&] { Out = Speaker->StandInRender(Samples); }).join();
  return Out;
}

constexpr const char* TalkingScript = R"(
    def onJsonInput(self, level):
        import tfue
        while True:
            yield tfue.Sound(np.full(4800, level), 48000)
            time.sleep(0.01)

    def onUtterance(self, samples, rate):
        return self.onJsonInput(0.5) if len(samples) > 3 else None)";

}  // namespace

CASE(SpeechHasEventsAndTheMicrophoneCanBeChosen) {
  std::string Events;
  UTFAudioCaptureComponent* Capture = Case::NewComponent<UTFAudioCaptureComponent>();
  Capture->OnSpeechStarted.StandInListen([&] { Events += "started "; });
  Capture->OnUtterance.StandInListen([&](const TArray<float>& Samples, int32 Rate) {
    Events += Samples.Num() > Rate && Samples.Num() < 4 * Rate ? Case::Show(Rate) + " " : "a wrong length ";
  });
  Capture->OnSpeechEnded.StandInListen([&] { Events += "ended "; });
  Capture->OnError.StandInListen([&](const FString& Message) { Events += Case::Show(Message); });
  Capture->GetOwner()->DispatchBeginPlay();

  Capture->Microphone = u"Gone";
  Capture->StartCapture();
  EXPECT_EQUAL(std::exchange(Events, ""), R"(There is no microphone named "Gone". Connected: "Webcam", "Headset".)");
  Capture->Microphone = UTFAudioCaptureComponent::GetMicrophones()[1];
  Capture->SpeechHoldSeconds = 0;
  Capture->StartCapture();
  EXPECT_CONTAINS(std::exchange(Events, ""), "0.1 to 10 seconds");

  Capture->SpeechHoldSeconds = 2;
  Capture->Options = {.SampleRate = 48000, .Channels = 2};
  Capture->StartCapture();
  EXPECT_EQUAL(Audio::FAudioCapture::StandInDevice, 1);
  SayRecording("voice_commands/speech/door");
  StandIn::Tick();
  EXPECT_EQUAL(Events, "started ");
  Capture->StopCapture();
  EXPECT_EQUAL(Events, "started 16000 ended ");
}

CASE(TheSpeakerPlaysInOrderWithALevelAndFinishes) {
  std::string Events;
  UTensorFlowSpeakerComponent* Speaker = NewSpeaker(Events, Case::NewComponent<UTensorFlowSpeakerComponent>());
  Speaker->GetOwner()->DispatchBeginPlay();
  const std::vector<float> Loud(9600, 0.5f), Quiet(9600, 0.125f);
  Speaker->QueueSound(TArray<float>(Loud.data(), 9600), 48000);
  Speaker->QueueSound(TArray<float>(Quiet.data(), 9600), 48000, 2);
  StandIn::Tick();
  EXPECT(Speaker->bAllowSpatialization && Speaker->StandInSampleRate == 48000);
  EXPECT(RenderOnAudioThread(Speaker, 9600) == Loud);
  EXPECT(std::fabs(Speaker->GetSpeakingLevel() - 0.707f) < 0.01f);
  StandIn::Tick();
  EXPECT_EQUAL(Events, "started ");
  const std::vector<float> Rest = RenderOnAudioThread(Speaker, 9600);
  EXPECT(Rest[0] == 0.125f && Rest[4799] == 0.125f && Rest[4800] == 0 && Rest[9599] == 0);
  StandIn::Tick();
  EXPECT_EQUAL(Events, "started finished ");
  EXPECT(!Speaker->IsSpeaking() && Speaker->GetSpeakingLevel() == 0);
  EXPECT(StandIn::TickUntil([&] { return !Speaker->IsPlaying(); }));

  // Nothing renders this one, as on a machine with no audio device.
  Speaker->QueueSound(TArray<float>(Loud.data(), 9600), 48000);
  EXPECT(StandIn::TickUntil([&] { return Events == "started finished started finished "; }));

  const std::vector<float> Long(601'000);
  Speaker->QueueSound(TArray<float>(Long.data(), 601'000), 1000);
  Speaker->QueueSound({0}, 16000, 0);
  StandIn::Tick();
  EXPECT_CONTAINS(Events, "at most 10 minutes");
  EXPECT_CONTAINS(Events, "cannot have 0 channels");
}

CASE(AStoppedCallIsNotHeardAgainAndACancelledOneFallsSilent) {
  std::string Events;
  Case::FPlay Play(TalkingScript);
  UTensorFlowSpeakerComponent* Speaker = NewSpeaker(Events, NewObject<UTensorFlowSpeakerComponent>(Play->GetOwner()));
  Play.Begin();
  Play->SendJsonInput(u"0.5");
  EXPECT(StandIn::TickUntil([&] { return Speaker->IsPlaying(); }));
  Speaker->StopSpeaking();
  Play.Heard->clear();
  for (int32 Count = 0; Count < 3; ++Count) EXPECT_CONTAINS(Play.Next(), "Partial");
  EXPECT_EQUAL(Events, "started interrupted ");

  Play->RestartScript();
  const int64 Call = Play->SendJsonInput(u"0.25");
  EXPECT(StandIn::TickUntil([&] { return Speaker->IsSpeaking() && Speaker->IsPlaying(); }));
  EXPECT(RenderOnAudioThread(Speaker, 1000).back() == 0.25f);
  Play->CancelCall(Call);
  EXPECT(RenderOnAudioThread(Speaker, 1000).back() == 0);
  StandIn::Tick();
  EXPECT_EQUAL(Events, "started interrupted started interrupted ");
}

CASE(SpeechInterruptsOnlyWhereItIsAskedTo) {
  std::string Events;
  Case::FPlay Play(TalkingScript);
  NewSpeaker(Events, NewObject<UTensorFlowSpeakerComponent>(Play->GetOwner()));
  UTFAudioCaptureComponent* Capture = NewObject<UTFAudioCaptureComponent>(Play->GetOwner());
  Capture->bSendToScript = true;
  Play.Begin();
  Play->SendUtterance({0, 0, 0});
  EXPECT_EQUAL(Play.Next(), "Results null");

  const int64 First = Play->SendUtterance({0, 0, 0, 0});
  EXPECT(StandIn::TickUntil([&] { return Events == "started "; }));
  Capture->StartCapture();
  SayRecording("companion/speech/follow");
  StandIn::Tick();
  StandIn::Tick();
  EXPECT(Play->IsCallPending(First));
  Capture->bInterruptOnSpeech = true;
  SayRecording("companion/speech/follow");
  EXPECT(StandIn::TickUntil([&] { return Events == "started interrupted started "; }));
  EXPECT(!Play->IsCallPending(First));
}

DRIVEN_CASE(TheVoiceSampleActorsObeyAndAnswer) {
  const auto AwaitCaption = [](const ATensorFlowScriptSample* Actor, const char* Part) {
    StandIn::TickUntil([&] {
      return Case::Show(Actor->Caption->Text.ToString()).find(Part) != std::string::npos ||
             StandIn::Logged.find("Error: ") != std::string::npos;
    });
    EXPECT_CONTAINS(Actor->Caption->Text.ToString(), Part);
  };
  std::string Events;
  UWorld* World = Case::NewWorld();
  auto* Commands = World->SpawnActor<ATensorFlowVoiceCommandsSample>();
  Commands->OnCommand.StandInListen([&](const FString& Command) { Events += Case::Show(Command) + " "; });
  World->StandInBeginPlay();
  AwaitCaption(Commands, "Say something");
  SayRecording("voice_commands/speech/lights");
  AwaitCaption(Commands, "lights_off");
  Commands->Destroy();

  auto* Companion = World->SpawnActor<ATensorFlowCompanionSample>();
  Companion->OnAction.StandInListen([&](const FString& Action) { Events += Case::Show(Action) + " "; });
  NewSpeaker(Events, Companion->Speaker);
  AwaitCaption(Companion, "Say something");
  SayRecording("companion/speech/capital");
  AwaitCaption(Companion, "Paris");
  EXPECT(StandIn::TickUntil([&] { return Companion->Speaker->IsSpeaking() && Events.ends_with("started "); }));
  EXPECT_EQUAL(Events, "lights_off none started ");
  World->DestroyWorld(false);
}
