// A game of agent components for bench_environments.py, with the arguments of StepBenchmark.cpp's "game".

#include "BenchmarkGame.h"
#include "Misc/CommandLine.h"
#include "Rl/TensorFlowAgentSubsystem.h"
#include "Rl/TensorFlowSensors.h"

int main(int Count, char** Arguments) {
  FCommandLine::StandInText = TEXT("-TfuePort=0");
  for (const char* Flag : std::span(Arguments, Count).subspan(4)) {
    FCommandLine::StandInText += (u" " + StandIn::Widen(Flag)).c_str();
  }
  StandIn::bPrintsLog = false;
  StandIn::StartModules();
  UWorld* World = Case::NewWorld();
  const int32 Senses = std::atoi(Arguments[3]);
  for (int32 Arena = std::atoi(Arguments[2]); Arena > 0; --Arena) {
    AActor* Actor = NewAgent(World, Senses, 2)->GetOwner();
    if (Senses == 0) {
      UTensorFlowCameraSensor* Camera = NewObject<UTensorFlowCameraSensor>(Actor);
      Camera->Width = Camera->Height = std::atoi(Arguments[3] + std::strlen("camera"));
    }
  }
  UTensorFlowAgentSubsystem* Training = World->GetSubsystem<UTensorFlowAgentSubsystem>();
  Training->SetTiming(1, 1.0 / 60);
  World->StandInBeginPlay();
  DriveAgents(World);
  std::cout << Training->GetPort() << std::endl;
  StandIn::TickUntil([&] { return Training->HasTrainer(); });
  while (Training->HasTrainer()) DriveAgents(World);
  StandIn::StopModules();
}
