#pragma once

// The requests of bench_crowds.py, through components with their default properties.

#include <optional>

#include "BenchmarkGame.h"
#include "Scripts/TensorFlowHost.h"
#include "TensorFlowComponent.h"
#include "TensorFlowModule.h"

class FCrowdsAndStreams {
 public:
  /// Its components run the script of `InModel`, in the same place.
  explicit FCrowdsAndStreams(const UTensorFlowComponent& InModel) : Model(InModel) { Screen->AddToRoot(); }

  /// In microseconds. Nothing for any other request.
  std::optional<double> Time(std::string Work, int32 Size, std::size_t Count) {
    const bool bIsGameThread = Work.ends_with("-frames");
    if (bIsGameThread) Work.resize(Work.rfind('-'));
    if (Work == "begin-play") return TimeBeginPlay(Size);
    if (Work == "crowd" || Work == "alone" || Work == "whole-batch")
      return TimeTensors(Work, Size, Count, bIsGameThread);
    if (Work == "sound" || Work == "picture") return TimeBinaryValue(Work, Size, Count, bIsGameThread);
    if (Work == "stream" || Work == "asyncStream") return TimeFunction(Work, Size, Count, false) / Size;
    if (Work == "cancel") return TimeCancelling(Count);
    return std::nullopt;
  }

 private:
  /// The plugin's part of a frame. Ticking the actors is the engine's own work.
  static void Frame() { FTSTicker::GetCoreTicker().StandInTick.Broadcast(1.0f / 60); }

  template <typename Condition>
  void TickUntil(Condition IsOver) {
    for (; !IsOver(); Frame()) Host.waitForEvents(tfue::Seconds(60));
  }

  UTensorFlowComponent* NewMember() {
    auto* Member = Case::NewComponent<UTensorFlowComponent>(World);
    Member->TensorFlowModule = Model.TensorFlowModule;
    Member->Placement = Model.Placement;
    Member->ShouldTrainOnBeginPlay = false;
    Member->OnInputResults.StandInListen([this](const FString&) { ++Ended; });
    Member->OnPartialResult.StandInListen([this](const FTensorFlowResult& Part) { LastPartial = Part.Call; });
    Member->OnError.StandInListen([](const FString& Message) { tfue::fail(Case::Show(Message)); });
    return Crowd.emplace_back(Member);
  }

  void AwaitSetup() {
    for (const UTensorFlowComponent* Member : Crowd) TickUntil([&] { return Member->IsSetUp(); });
    Frame();
  }

  void Grow(int32 Size) {
    while (std::ssize(Crowd) < Size) NewMember()->GetOwner()->DispatchBeginPlay();
    AwaitSetup();
  }

  /// Of each of so many more components.
  double TimeBeginPlay(int32 Size) {
    Grow(1);
    std::vector<AActor*> Actors;
    while (std::ssize(Actors) < Size) Actors.push_back(NewMember()->GetOwner());
    const tfue::Seconds CpuAtStart = tfue::threadCpuTime();
    for (AActor* Actor : Actors) Actor->DispatchBeginPlay();
    const tfue::Seconds Cpu = tfue::threadCpuTime() - CpuAtStart;
    AwaitSetup();
    return Cpu.count() * 1e6 / Size;
  }

  /// From `Send` until so many calls have ended, or the CPU time of the frames at both ends of that. The render
  /// thread's work is in neither.
  template <typename Sender>
  double TimeCalls(std::size_t Calls, std::size_t Count, bool bIsGameThread, Sender Send) {
    std::vector<double> Times(bIsGameThread ? 3 : Count + 1);
    for (double& Each : Times) {
      Each = tfue::microseconds([&, Goal = Ended + Calls] {
        Send();
        TickUntil([&] { return Ended >= Goal; });
      });
      FlushRenderingCommands();
    }
    const double Answered = tfue::percentile({Times.begin() + 1, Times.end()}, 0.5);
    if (!bIsGameThread) return Answered;
    Times.resize(Count);
    for (double& Each : Times) {
      Each = tfue::medianFrameCpu(1, tfue::Seconds(Answered * 2e-6), Ended, Calls, [&](bool bIsFirst) {
        if (bIsFirst) Send();
        Frame();
      });
      FlushRenderingCommands();
    }
    return tfue::percentile(Times, 0.5);
  }

  double TimeTensors(const std::string& Work, int32 Size, std::size_t Count, bool bIsGameThread) {
    const bool bIsWhole = Work == "whole-batch";
    const int32 Calls = bIsWhole ? 1 : Size;
    FTensorFlowTensor Tensor;
    Tensor.Values.Init(0.5f, bIsWhole ? Size * 32 : 32);
    if (bIsWhole) Tensor.Shape = {Size, 32};
    Grow(Calls);
    return TimeCalls(Calls, Count, bIsGameThread, [&, Step = Work == "crowd" ? 1 : 0] {
      for (int32 Index = 0; Index < Calls; ++Index) Crowd[Index * Step]->SendTensorInput(Tensor);
    });
  }

  double TimeFunction(const std::string& Name, int32 Size, std::size_t Count, bool bIsGameThread,
                      FTensorFlowCallback Done = nullptr) {
    Grow(1);
    const FString Function = StandIn::Widen(Name).c_str(), Argument = FString::FromInt(Size);
    return TimeCalls(1, Count, bIsGameThread, [&] { Crowd[0]->SendFunctionCall(Function, Argument, {}, false, Done); });
  }

  /// A sound is copied into an array, and a picture is handed to the render thread.
  double TimeBinaryValue(const std::string& Work, int32 Size, std::size_t Count, bool bIsGameThread) {
    using UResults = UTensorFlowResultLibrary;
    const bool bIsPicture = Work == "picture";
    if (bIsPicture) Screen->InitCustomFormat(1920, Size / 4 / 1920, PF_B8G8R8A8, true);
    TArray<float> Samples;
    return TimeFunction(Work, Size, Count, bIsGameThread, [&](const FTensorFlowResult& Result) {
      int32 Rate = 0, Channels = 0;
      const bool bIsRead = bIsPicture ? UResults::WriteResultPicture(Result, FString(), Screen)
                                      : UResults::GetResultSound(Result, FString(), Samples, Rate, Channels);
      if (!bIsRead) tfue::fail(StandIn::Logged);
      ++Ended;
    });
  }

  double TimeCancelling(std::size_t Count) {
    Grow(1);
    std::vector<double> Times(Count);
    for (double& Each : Times) {
      const int64 Handle = Crowd[0]->SendFunctionCall(TEXT("endless"), FString(), {});
      TickUntil([&] { return LastPartial == Handle; });
      Each = tfue::microseconds([&] {
        Crowd[0]->CancelCall(Handle);
        TickUntil([&] { return !Crowd[0]->IsCallPending(Handle); });
      });
    }
    return tfue::percentile(Times, 0.5);
  }

  const UTensorFlowComponent& Model;
  tfue::ScriptHost& Host = FTensorFlowModule::Get().GetHost().Configured();
  UWorld* World = Model.GetWorld();
  UTextureRenderTarget2D* Screen = NewObject<UTextureRenderTarget2D>();
  std::vector<UTensorFlowComponent*> Crowd;
  std::size_t Ended = 0;
  int64 LastPartial = 0;
};
