// A packaged game that labels a texture with the vision component and Top Classes, and prints the seconds of each run:
// unreal_vision LIBRARY MODEL WIDTH HEIGHT THREADS RUNS

#include "BenchmarkGame.h"
#include "Predictions/TensorFlowPredictionLibrary.h"
#include "Predictions/TensorFlowVisionComponent.h"

int main(int, char** Arguments) {
  StartPackagedGame(Arguments[1], Arguments[2]);
  UWorld* World = Case::NewWorld();
  auto* Vision = Case::NewComponent<UTensorFlowVisionComponent>(World);
  Vision->Model.FilePath = StandIn::Widen(Arguments[2]).c_str();
  Vision->ImageOptions = {.Range = ETensorFlowRange::ImageNet, .Fit = ETensorFlowFit::Crop};
  Vision->Device = ETensorFlowDevice::CPU;
  Vision->Threads = std::atoi(Arguments[5]);
  TArray<FTensorFlowClassScore> Best;
  Vision->OnError.StandInListen([](const FString& Message) { tfue::fail(Case::Show(Message)); });
  Vision->OnOutputs.StandInListen([&](const auto& Outputs, const auto&...) {
    UTensorFlowPredictionLibrary::TopClasses(Outputs[0], {}, Best, 5, true);
  });
  World->StandInBeginPlay();

  // Frames follow each other closely, so that a game's wait for its next frame is not counted.
  UTexture2D* Texture = NoiseTexture(std::atoi(Arguments[3]), std::atoi(Arguments[4]));
  std::string Seconds;
  for (int Run = 0; Run <= std::atoi(Arguments[6]); ++Run) {
    Best.Empty();
    const double Time = tfue::microseconds([&] {
      for (Vision->RunOnTexture(Texture); Best.IsEmpty(); DriveAgents(World)) {
        std::this_thread::sleep_for(std::chrono::microseconds(500));
      }
    });
    if (Run > 0) Seconds += (Run > 1 ? ", " : "") + std::to_string(Time / 1e6);
  }
  std::printf("{\"seconds\": [%s]}\n", Seconds.c_str());
  StandIn::StopModules();
}
