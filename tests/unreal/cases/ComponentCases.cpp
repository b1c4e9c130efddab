#include "CaseScripts.h"
#include "CaseTextures.h"
#include "Misc/CoreDelegates.h"
#include "TensorFlowAsyncCall.h"
#include "TensorFlowCaseTypes.h"

using Case::RunNode;

namespace {

constexpr const char* EchoScript = R"(
    def onJsonInput(self, value):
        if value == "wait":
            while not self.shouldStop:
                time.sleep(0.01)
        return value
    def onFloatArrayInput(self, values):
        return values[::-1]
    def onTensorInput(self, tensor):
        self.callEvent("Got", f"{tensor.dtype} {tensor.shape}")
        return tensor[..., -1]
    def shout(self, text):
        return text.upper()
    def program(self, _):
        import psutil
        return psutil.Process().name()
)";

FString CallAndWait(Case::FPlay& Play, const TCHAR* Function, const TCHAR* Argument = u"") {
  FString Results = u"stale";
  bool bSuccess = false;
  Play->CallCustomFunction(Function, Argument, Results, bSuccess);
  return bSuccess ? Results : u"failed" + Results;
}

}  // namespace

CASE(AScriptGetsATexturesCurrentPixels) {
  Case::FPlay Play(EchoScript);
  Play.Begin();
  Play->SendJsonInputTexture(Case::TextureChangedOnGpu(PF_G8, {0}, {255}));
  EXPECT_EQUAL(Play.Next(), R"(Results {"pixels":[1.0],"size":{"x":1,"y":1}})");
  Play->SendTextureInput(Case::TextureChangedOnGpu(PF_G8, {0}, {255}), {.Channels = ETensorFlowChannels::Grey}, true);
  EXPECT_CONTAINS(Play.Next(), "Event Got");
  EXPECT_EQUAL(Play.Next(), "Tensor 1, 1,  1.000000, ");
}

CASE(EachKindOfInputIsAnsweredInOrder) {
  Case::FPlay Play(EchoScript);
  Play->SendJsonInput(uR"({"é":"😀"})");  // As another actor's Begin Play may.
  Play.Begin();
  Play->SendJsonInputTexture(Case::NewTexture(2, 1, PF_G8, {0, 255}), true, true);
  Play->SendFloatArrayInput({1, 2.5f});
  Play->SendFloatArrayInput({1, 2.5f}, true);
  Play->SendTensorInput({{1, 2, 3, 4}, {2, 2}}, true);
  Play->SendTextureInput(Case::NewTarget(1, 1, PF_B8G8R8A8, {30, 20, 10, 0}), {.Range = ETensorFlowRange::Bytes}, true);
  EXPECT_EQUAL(Play.Next(), R"(Results {"é":"😀"})");
  EXPECT_EQUAL(Play.Next(), R"(Results {"pixels":[1.0,0.0],"size":{"x":2,"y":1}})");
  EXPECT_EQUAL(Play.Next(), "Results [2.5,1.0]");
  EXPECT_EQUAL(Play.Next(), "Tensor 2,  2.500000, 1.000000, ");
  EXPECT_EQUAL(Play.Next(), "Event Got float32 (2, 2)");
  EXPECT_EQUAL(Play.Next(), "Tensor 2,  2.000000, 4.000000, ");
  EXPECT_EQUAL(Play.Next(), "Event Got uint8 (1, 1, 3)");
  EXPECT_EQUAL(Play.Next(), "Tensor 1, 1,  30.000000, ");
  EXPECT_CONTAINS(StandIn::Logged, "Display: 1.00 0.00");
  EXPECT(Play->IsSetUp() && Play->GetPendingCalls() == 0);
}

CASE(EachBadInputGivesOneErrorAndTheScriptGoesOn) {
  Case::FPlay Play(EchoScript);
  Play.Begin();
  Play->SendJsonInputTexture(nullptr);
  EXPECT_EQUAL(Play.Next(), "Error The texture is None.");
  Play->SendTextureInput(Case::NewTexture(1, 1, PF_G8, {0}), {.Width = -1});
  EXPECT_CONTAINS(Play.Next(), "Error An image cannot be resized to -1x0");
  Play->SendTensorInput({{1, 2, 3}, {2, 2}});
  EXPECT_EQUAL(Play.Next(), "Error The shape [2, 2] needs 4 values, but there are 3.");
  Play->SendAudioInput({0}, 16000, 0);
  EXPECT_CONTAINS(Play.Next(), "Error Audio cannot have 0 channels");
  Play->SendJsonInput(u"{");
  EXPECT_CONTAINS(Play.Next(), "JSON");
  EXPECT_EQUAL(CallAndWait(Play, u"missing"), u"failed");
  EXPECT_CONTAINS(Play.Next(), "missing");
  EXPECT_EQUAL(CallAndWait(Play, u"shout", u"a, b"), u"A, B");
  EXPECT_CONTAINS(StandIn::Logged, "Error: The texture is None.");
}

CASE(ASaveInTheLastEndPlayIsKeptIfTheEngineAnnouncesItsExitFirst) {
  Case::FPlay Play(R"(
    def onSaveModel(self, name):
        import unreal_engine as ue
        ue.log("saved " + name))");
  Play.Begin();
  FCoreDelegates::OnPreExit.Broadcast();
  Play->SaveModel(u"last");
  Play->GetOwner()->Destroy();
  FCoreDelegates::OnPreExit.Broadcast();  // No script is live now, so this one waits for them.
  EXPECT_CONTAINS(StandIn::Logged, "saved last");
}

CASE(TrainingReportsProgressStopsAndSaves) {
  Case::FPlay Play(R"(
    def onBeginTraining(self):
        self.reportProgress(0.25, loss=2)
        self.reportProgress(loss=1)
        while not self.shouldStop:
            time.sleep(0.01)
        return {"retrain": self.shouldRetrain}
    def onSaveModel(self, name):
        return len(name)
    def onLoadModel(self, name):
        return True)");
  Play->ShouldTrainOnBeginPlay = Play->ShouldRetrain = true;
  Play.Begin();
  EXPECT_EQUAL(Play.Next(), R"(Progress 0.250000 {"progress":0.25,"loss":2})");
  EXPECT_EQUAL(Play.Next(), R"(Progress -1.000000 {"loss":1})");
  EXPECT(Play->IsTraining());
  Play->StopTraining();
  EXPECT_CONTAINS(Play.Next(), R"("retrain":true)");
  Play->SaveModel(u"best");
  Play->LoadModel(u"best");
  EXPECT_EQUAL(Play.Next(), "Saved best 4");
  EXPECT_EQUAL(Play.Next(), "Loaded best true");
}

CASE(WithoutMultithreadingTheAnswerComesInsideTheCall) {
  Case::FPlay Play(EchoScript);
  Play->ShouldUseMultithreading = false;
  Play.Begin();
  Play->SendJsonInput(u"1", [&](const FTensorFlowResult& Outer) {
    Play->SendJsonInput(u"2");
    Play.Heard->push_back("Callback " + Case::Show(Outer.Text));
  });
  EXPECT(*Play.Heard == std::vector<std::string>{"Results 2", "Callback 1"});

  Play.Heard->clear();
  UTexture2D* Texture = Case::NewTexture(1, 1, PF_G8, {255});
  Play->SendJsonInputTexture(Texture, false, false, [&](const auto&) { Play->SendJsonInputTexture(Texture); });
  EXPECT_EQUAL(Play.Next(), R"(Results {"pixels":[1.0],"size":{"x":1,"y":1}})");
}

CASE(AsyncNodesGetTheirOwnAnswers) {
  using UNode = UTensorFlowAsyncCall;
  Case::FPlay Play(EchoScript);
  Play.Begin();
  const std::size_t ObjectsBefore = StandIn::CollectGarbage();
  RunNode(UNode::SendJsonInputAsync(Play.Component, u"1"), Play);
  Play->SendJsonInput(u"2");
  RunNode(UNode::CallCustomFunctionAsync(Play.Component, u"shout", u"x"), Play);
  RunNode(UNode::SendFloatArrayInputAsync(Play.Component, {3}, true), Play);
  RunNode(UNode::SendJsonInputTextureAsync(Play.Component, Case::NewTexture(1, 1, PF_G8, {0}), true), Play);
  RunNode(UNode::SendTensorInputAsync(Play.Component, {{4, 5}}), Play);
  StandIn::CollectGarbage();
  for (const char* Event : {"Success 1", "Results 2", "Success X", "Success 3.000000", R"(Success {"pixels":[1.0])",
                            "Event Got float32 (2,)", "Success 5"}) {
    EXPECT_CONTAINS(Play.Next(), Event);
  }
  RunNode(UNode::TrainAsync(Play.Component), Play);
  EXPECT_CONTAINS(Play.Next(), R"(Success {"elapsed")");
  RunNode(UNode::SendTextureInputAsync(Play.Component, nullptr, {}), Play);
  EXPECT_EQUAL(Play.Next(), "Failure The texture is None.");
  RunNode(UNode::SaveModelAsync(nullptr, u"a"), Play);
  EXPECT_EQUAL(Play.Next(), "Failure The component is None.");
  RunNode(UNode::LoadModelAsync(Play.Component, u"a"), Play);
  EXPECT_CONTAINS(Play.Next(), "onLoadModel");
  EXPECT_EQUAL(StandIn::CollectGarbage(), ObjectsBefore);
}

CASE(DestroyingAComponentWithRepliesPendingIsSafeOverManyPlays) {
  std::size_t ObjectsAfterFirstPlay = 0;
  for (int32 Round = 0; Round < 15; ++Round) {
    Case::FPlay Play(EchoScript);
    Play.Begin();
    for (int32 Call = 0; Call < 200; ++Call) {
      RunNode(UTensorFlowAsyncCall::SendJsonInputAsync(Play.Component, Call == 100 ? u"\"wait\"" : u"0"), Play);
    }
    for (int32 Call = 0; Call < 100; ++Call) EXPECT_EQUAL(Play.Next(), "Success 0");
    Play->SendJsonInput(u"\"unheard\"");
    Play->GetWorld()->DestroyWorld(false);
    EXPECT(*Play.Heard == std::vector<std::string>(100, "Failure The script ended before it answered."));

    const std::size_t Objects = StandIn::CollectGarbage();
    if (Round == 0) ObjectsAfterFirstPlay = Objects;
    EXPECT_EQUAL(Objects, ObjectsAfterFirstPlay);
    for (int32 Frame = 0; Frame < 5; ++Frame) StandIn::Tick();
    EXPECT_EQUAL(Play.Heard->size(), 100);
  }
}

CASE(AHandlerMayRestartOrDestroyItsComponent) {
  Case::FPlay Play(EchoScript);
  Play.Begin();
  Play->SendJsonInput(u"1", [&](const FTensorFlowResult&) {
    Case::WriteScript("    def onJsonInput(self, _):\n        return 'edited'");
    Play->RestartScript();
  });
  Play->SendJsonInput(u"\"unheard\"");
  EXPECT_EQUAL(Play.Next(), "Setup");

  Play->OnInputResults.StandInListen([&](const FString&) {
    Play->GetOwner()->Destroy();
    RunNode(UTensorFlowAsyncCall::TrainAsync(Play.Component), Play);
    Play->SendJsonInput(u"3", [&](const FTensorFlowResult& Result) { Play.Heard->push_back(Case::Show(Result.Text)); });
  });
  Play->SendJsonInput(u"1");
  Play->SendJsonInput(u"2");
  EXPECT_EQUAL(Play.Next(), "Results \"edited\"");
  EXPECT_EQUAL(Play.Next(), "Failure The component is None.");
  EXPECT_EQUAL(Play.Next(), "The script ended before it answered.");
  StandIn::CollectGarbage();
  for (int32 Frame = 0; Frame < 5; ++Frame) StandIn::Tick();
  EXPECT(Play.Heard->empty());
}

CASE(AScriptReadsAndWritesTheVariablesThatABlueprintCan) {
  auto* Component = Case::NewComponent<UTensorFlowCaseComponent>();
  Case::FPlay Play(R"(
    def run(self, code):
        return eval(code, {"own": self.tf_component.uobject}))",
                   Component);
  Play.Begin();
  EXPECT_EQUAL(CallAndWait(Play, u"run", u"own.Striker['ballPosition']['y']"), u"2.5");
  EXPECT_EQUAL(CallAndWait(Play, u"run", u"setattr(own, 'striker', {'team': 'Blue'})"), u"None");
  EXPECT(Component->Striker.Team == ETensorFlowCaseTeam::Blue);
  for (const auto& [Code, Message] : {std::pair(u"setattr(own, 'Striker', 3)", "must be an object, not 3"),
                                      std::pair(u"setattr(own, 'TimeoutSeconds', float('nan'))", "a number, not null"),
                                      std::pair(u"setattr(own, 'Striker', {'ballPosition': {'x': 1e999}})", "not null"),
                                      std::pair(u"setattr(own, 'Goals', 3)", "Goals is read-only"),
                                      std::pair(u"own.CameraTarget", "no property named CameraTarget")}) {
    EXPECT_EQUAL(CallAndWait(Play, u"run", Code), u"failed");
    EXPECT_CONTAINS(Play.Next(), Message);
  }
}

CASE(TheEditorKeepsPythonInAChildAndAGameEmbedsIt) {
  const auto RunsHere = [](ETensorFlowPlacement Placement) {
    Case::FPlay Play(EchoScript);
    Play->Placement = Placement;
    Play.Begin();
    const FString Program = CallAndWait(Play, u"program");
    Play->GetOwner()->Destroy();
    return Program.StartsWith(u"unreal-cases");
  };
  EXPECT(!RunsHere(ETensorFlowPlacement::Auto));
  GIsEditor = false;
  EXPECT(!RunsHere(ETensorFlowPlacement::OwnProcess));
  EXPECT(RunsHere(ETensorFlowPlacement::Auto));
}

CASE(ALargePictureReachesNumpyAsOneBuffer) {
  Case::FPlay Play(R"(
    def onTensorInput(self, picture):
        return [picture.shape, str(picture.dtype), picture.flags.c_contiguous, picture[-1, -1], picture.sum()])");
  Play.Begin();
  UTexture2D* Texture = UTexture2D::CreateTransient(1600, 1200, PF_B8G8R8A8);
  Case::BytesOf(Texture).Init(0, 1600 * 1200 * 4);
  Case::BytesOf(Texture)[1600 * 1200 * 4 - 2] = 9;
  Play->SendTextureInput(Texture, {.Channels = ETensorFlowChannels::RGBA, .Range = ETensorFlowRange::Bytes});
  EXPECT_EQUAL(Play.Next(), R"(Results [[1200,1600,4],"uint8",true,[9,0,0,0],9])");
}

CASE(ACameraStreamNeverStallsAndKeepsTheLatest) {
  Case::FPlay Play(R"(
    def onTensorInput(self, picture):
        while not os.path.exists(os.path.join(os.path.dirname(__file__), "go")):
            time.sleep(0.01)
        return picture[-1, -1])");
  Play.Begin();
  UTextureRenderTarget2D* Target = Case::NewTarget(1, 2, PF_B8G8R8A8, {0, 0, 0, 0, 0, 0, 0, 0});
  Play->StartCameraStream(Target, {.Range = ETensorFlowRange::Bytes});
  for (uint8 Red = 1; Red <= 60; ++Red) {
    Case::BytesOf(Target)[6] = std::min<uint8>(Red, 50);
    StandIn::Tick();
    StandIn::CollectGarbage();
  }
  std::ofstream("Project/Content/Scripts/go") << "";
  EXPECT_EQUAL(Play.Next(), "Results [1,0,0]");
  EXPECT_EQUAL(Play.Next(), "Results [50,0,0]");

  Target->InitCustomFormat(2, 1, PF_FloatRGBA, true);
  Case::BytesOf(Target) = Case::BrightHalfFloats;
  Case::BytesOf(Target).Append(Case::BrightHalfFloats);
  std::string Event = Play.Next();
  while (Event == "Results [50,0,0]") Event = Play.Next();
  EXPECT_EQUAL(Event, "Results [188,255,0]");
  EXPECT_EQUAL(Target->StandInResource.StandInStalls, 0);
}

CASE(ACameraStreamThatCannotSeeStopsWithOneError) {
  Case::FPlay Play(EchoScript);
  Play.Begin();
  Play->StartCameraStream(nullptr, {});
  EXPECT_EQUAL(Play.Next(), "Error The camera stream's render target is None.");
  Play->StartCameraStream(Case::NewTarget(1, 1, PF_R32_FLOAT, {0, 0, 0, 0}), {});
  EXPECT_CONTAINS(Play.Next(), "its format must be R8, RGBA8");
  FApp::bStandInCanRender = false;
  Play->StartCameraStream(Case::NewTarget(1, 1, PF_B8G8R8A8, {0, 0, 0, 0}), {});
  EXPECT_CONTAINS(Play.Next(), "the game does not render");
  Play->SendJsonInput(u"1");
  EXPECT_EQUAL(Play.Next(), "Results 1");
}
