// A packaged game of agent components on one policy. It takes the arguments of PolicyBenchmark.cpp, except the mode
// "each", and prints the same.

#include "BenchmarkGame.h"
#include "Rl/TensorFlowAgentSubsystem.h"

int main(int, char** Arguments) {
  StartPackagedGame(Arguments[1], Arguments[2]);
  UWorld* World = Case::NewWorld();
  World->GetSubsystem<UTensorFlowAgentSubsystem>()->SetTiming(1, 1.0 / 60);
  const std::string_view Mode = Arguments[5];
  const int32 Agents = std::atoi(Arguments[3]);
  UTensorFlowAgentComponent* Agent = nullptr;
  for (int32 Index = 0; Index < Agents; ++Index) {
    Agent = NewAgent(World, 64, 4);
    Agent->Control = ETensorFlowControl::Policy;
    Agent->Policy = {{StandIn::Widen(Arguments[2]).c_str()}, Mode == "sampled", 0, Mode == "off-thread"};
    Agent->OnPolicyError.StandInListen([](const FString& Message) { tfue::fail(Case::Show(Message)); });
  }
  bool bHasDecided = false;
  Agent->OnObserve.StandInListen([&] { bHasDecided = true; });
  World->StandInBeginPlay();

  // A frame in which the file still loads, or the last decision is late, does not count.
  std::vector<double> Times;
  while (Times.size() < std::stoul(Arguments[4])) {
    const double Time = tfue::microseconds([&] { DriveAgents(World); });
    if (std::exchange(bHasDecided, false)) Times.push_back(Time);
    if (Agent->Policy.bOffGameThread) std::this_thread::sleep_for(std::chrono::microseconds(Agents));
  }
  std::printf("%f\n", tfue::percentile(Times, 0.5));
  StandIn::StopModules();
}
