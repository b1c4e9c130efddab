#pragma once

#include <fstream>

#include "Case.h"
#include "TensorFlowAsyncCall.h"
#include "TensorFlowComponent.h"

namespace Case {

/// Writes Content/Scripts/script.py: a class with these methods, each indented by four spaces.
inline void WriteScript(const std::string& Methods) {
  std::ofstream("Project/Content/Scripts/script.py")
      << "import os, threading, time\nimport numpy as np\nfrom TFPluginAPI import TFPluginAPI\n"
      << "def getApi():\n    return Api()\nclass Api(TFPluginAPI):\n"
      << Methods << "\n";
}

/// A component that has not begun play, and the events that a Blueprint would have heard from it, as "Kind text".
struct FPlay {
  explicit FPlay(const std::string& Methods, UTensorFlowComponent* InComponent = NewComponent<UTensorFlowComponent>())
      : Component(InComponent) {
    WriteScript(Methods);
    Component->TensorFlowModule = u"script";
    Component->ShouldTrainOnBeginPlay = false;
    const auto Hear = [Events = Heard](const char* Kind) {
      return [=](const auto&... Pins) { Events->push_back((std::string(Kind) + ... + (" " + Show(Pins)))); };
    };
    Component->OnSetupComplete.StandInListen(Hear("Setup"));
    Component->OnInputResults.StandInListen(Hear("Results"));
    Component->OnTensorResults.StandInListen(
        [=](const FTensorFlowTensor& Tensor) { Hear("Tensor")(Tensor.Shape, Tensor.Values); });
    Component->OnTrainingProgress.StandInListen(Hear("Progress"));
    Component->OnTrainingComplete.StandInListen(Hear("Trained"));
    Component->OnEvent.StandInListen(Hear("Event"));
    Component->OnModelSaved.StandInListen(Hear("Saved"));
    Component->OnModelLoaded.StandInListen(Hear("Loaded"));
    Component->OnPartialResult.StandInListen([=](const FTensorFlowResult& Result) { Hear("Partial")(Result.Text); });
    Component->OnCancelled.StandInListen(Hear("Cancelled"));
    Component->OnError.StandInListen(Hear("Error"));
  }

  /// Begins play, and waits for setup.
  void Begin() {
    Component->GetOwner()->DispatchBeginPlay();
    EXPECT_EQUAL(Next(), "Setup");
  }

  /// Ticks until there is an event, and takes it.
  std::string Next() {
    EXPECT(StandIn::TickUntil([&] { return !Heard->empty(); }));
    const std::string Oldest = Heard->front();
    Heard->erase(Heard->begin());
    return Oldest;
  }

  UTensorFlowComponent* operator->() const { return Component; }

  UTensorFlowComponent* Component;
  std::shared_ptr<std::vector<std::string>> Heard = std::make_shared<std::vector<std::string>>();
};

/// Does what the node does, and notes which pins fire.
inline UTensorFlowAsyncCall* RunNode(UTensorFlowAsyncCall* Node, FPlay& Play) {
  const auto Hear = [Heard = Play.Heard](const char* Pin) {
    return [=](const FString& Results, const FTensorFlowTensor& Tensor, const FString& Error,
               const FTensorFlowResult&) { Heard->push_back(Pin + Show(Results) + Show(Tensor.Values) + Show(Error)); };
  };
  Node->OnSuccess.StandInListen(Hear("Success "));
  Node->OnFailure.StandInListen(Hear("Failure "));
  Node->OnPartialResult.StandInListen(Hear("PartialPin "));
  Node->OnCancelled.StandInListen(Hear("CancelledPin "));
  Node->Activate();
  return Node;
}

inline void AwaitLog(const std::string& Part) {
  EXPECT(StandIn::TickUntil([&] { return StandIn::Logged.find(Part) != std::string::npos; }));
}

}  // namespace Case
