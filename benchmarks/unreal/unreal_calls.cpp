// Times calls from the component's node to its event. It takes the arguments and the requests of script_calls.cpp,
// except the floors.

#include <filesystem>

#include "BenchmarkGame.h"
#include "CrowdsAndStreams.h"
#include "Scripts/TensorFlowHost.h"
#include "TensorFlowComponent.h"
#include "TensorFlowModule.h"
#include "TensorFlowSettings.h"

namespace {

class FCaller {
 public:
  FCaller(ETensorFlowPlacement Placement, const char* Script) {
    Component->TensorFlowModule = StandIn::Widen(Script).c_str();
    Component->Placement = Placement;
    Component->ShouldTrainOnBeginPlay = Component->VerbosePythonLog = false;
    Component->OnInputResults.StandInListen([this](const FString&) { bIsAnswered = true; });
    Component->OnEvent.StandInListen([](const FString&, const FString&) {});
    Component->OnError.StandInListen([](const FString& Message) { tfue::fail(Case::Show(Message)); });
    Component->GetOwner()->DispatchBeginPlay();
  }

  void Serve(const std::string& Work, int32 Size, std::size_t Count) {
    const FString Small = StandIn::Widen(tfue::smallJson(Work == "json" ? Size : 0)).c_str();
    const auto HasRun = [Count](std::size_t Frames) { return Frames >= Count; };
    const auto Tick = [] { StandIn::Tick(); };
    if (Work == "json" || Work == "json-each-frame") {
      PrintTime(Count, [&] { Component->SendJsonInput(Small); }, tfue::Seconds(Work == "json" ? 0 : 1.0 / 60));
    } else if (Work == "texture") {
      PrintTime(Count, [&, Texture = NoiseTexture(Size, Size)] { Component->SendJsonInputTexture(Texture); });
    } else if (Work == "tensor") {
      FTensorFlowTensor Tensor;
      Tensor.Values.Init(0.5f, Size / 4);
      PrintTime(Count, [&] { Component->SendTensorInput(Tensor); });
    } else if (Work == "video") {
      const FTensorFlowImageOptions Options{.Channels = ETensorFlowChannels::RGBA, .Range = ETensorFlowRange::Bytes};
      UTexture2D* Texture = NoiseTexture(1920, Size / 4 / 1920);
      PrintTime(Count, [&] { Component->SendTextureInput(Texture, Options); });
    } else if (Work == "frames") {
      const auto Frame = [&] {
        if (Size > 0) Component->CallCustomFunction(TEXT("sendEvents"), FString::FromInt(Size), nullptr);
        Tick();
      };
      tfue::printFrameTimes(tfue::Seconds(0.005), Frame, HasRun);
    } else if (Work == "frames-until-trained") {
      Component->BeginTraining();
      tfue::printFrameTimes(tfue::Seconds(1.0 / 60), Tick, [&](auto) { return Component->GetPendingCalls() == 0; });
    } else if (Work == "train") {
      Component->BeginTraining();
    } else if (const std::optional<double> Time = Crowds.Time(Work, Size, Count)) {
      std::cout << *Time;
    } else {
      FString Answer;
      Component->CallCustomFunction(StandIn::Widen(Work).c_str(), FString::FromInt(Size), Answer, bIsAnswered);
      std::cout << Case::Show(Answer);
    }
    std::cout << std::endl;
    StandIn::CollectGarbage();
  }

 private:
  /// A frame starts as soon as the answer is there, where a game would hear it in its next frame.
  template <typename Sender>
  void PrintTime(std::size_t Count, Sender Send, tfue::Seconds Pause = {}) {
    const auto CallAndWait = [&] {
      bIsAnswered = false;
      for (Send(); !bIsAnswered; StandIn::Tick()) Host.waitForEvents(tfue::Seconds(60));
    };
    CallAndWait();
    std::cout << tfue::medianMicroseconds(Count, CallAndWait, Pause);
  }

  UTensorFlowComponent* Component = Case::NewComponent<UTensorFlowComponent>();
  tfue::ScriptHost& Host = FTensorFlowModule::Get().GetHost().Configured();
  FCrowdsAndStreams Crowds{*Component};
  bool bIsAnswered = false;
};

}  // namespace

int main(int, char** Arguments) {
  std::filesystem::current_path(Arguments[2]);
  std::filesystem::create_directories("Project/Content");
  std::filesystem::copy(std::string(Arguments[1]) + "/../../benchmarks/calls", "Project/Content/Scripts");
  GetMutableDefault<UTensorFlowSettings>()->BasePython.FilePath = StandIn::Widen(Arguments[3]).c_str();
  GetMutableDefault<UTensorFlowSettings>()->bUsePythonAsIs = std::string_view(Arguments[4]) == "as-is";
  StandIn::bPrintsLog = false;
  StandIn::StartModules();
  const bool bIsEmbedded = std::string_view(Arguments[5]) == "embedded";
  FCaller Caller(bIsEmbedded ? ETensorFlowPlacement::Embedded : ETensorFlowPlacement::Process, Arguments[6]);
  std::string Work;
  int32 Size = 0;
  for (std::size_t Count = 0; std::cin >> Work >> Size >> Count;) Caller.Serve(Work, Size, Count);
  StandIn::StopModules();
}
