// Partial results, handles, cancelling, reloading and crowds.

#include <chrono>

#include "CaseScripts.h"
#include "TensorFlowCaseTypes.h"
#include "TensorFlowSettings.h"

namespace {

constexpr const char* CountingScript = R"(
    def onJsonInput(self, count):
        yield from range(count)
        return "done"
    def onFloatArrayInput(self, values):
        yield values[:1]
        return values
    def onSaveModel(self, name):
        return name
    def fail(self, _):
        yield 1
        raise ValueError("midway")
    def endless(self, name):
        import unreal_engine as ue
        try:
            yield name
            while True:
                time.sleep(0.005)
                yield "more"
        finally:
            ue.log("closed " + name)
    def stuck(self, _):
        self.callEvent("Stuck", "")
        while not (self.isCancelled or self.shouldStop):
            time.sleep(0.005)
)";

/// What On Call Ended has told of each handle.
std::shared_ptr<std::map<int64, std::string>> WatchEnds(Case::FPlay& Play) {
  const auto Ends = std::make_shared<std::map<int64, std::string>>();
  Play->OnCallEnded.StandInListen([=](const FTensorFlowResult& Result) {
    const char* Outcome = Result.bSuccess ? "success " : Result.bWasCancelled ? "cancelled " : "failure ";
    EXPECT(Ends->emplace(Result.Call, Outcome + Case::Show(Result.Text)).second);
  });
  return Ends;
}

std::string NextSkippingMore(Case::FPlay& Play) {
  std::string Event = Play.Next();
  while (Event.ends_with(" more")) Event = Play.Next();
  return Event;
}

std::string VersionedScript(int32 Version) {
  return "    def onJsonInput(self, _):\n        return " + std::to_string(Version);
}

}  // namespace

CASE(PartialResultsAreTiedToTheirCall) {
  Case::FPlay Play(CountingScript);
  const auto Ends = WatchEnds(Play);
  std::map<int64, std::string> Parts;
  Play->OnPartialResult.StandInListen([&](const FTensorFlowResult& Part) {
    EXPECT(Play->IsCallPending(Part.Call));
    Parts[Part.Call] += Case::Show(Part.Text) + Case::Show(Part.Tensor.Values);
  });
  Play.Begin();
  const int64 Three = Play->SendJsonInput(u"3"), Five = Play->SendJsonInput(u"5");
  const int64 Failing = Play->SendFunctionCall(u"fail", u"", {}), Floats = Play->SendFloatArrayInput({7, 8}, true);
  const int64 Refused = Play->SendJsonInputTexture(nullptr);
  EXPECT(StandIn::TickUntil([&] { return Ends->size() == 5; }));
  EXPECT(Parts ==
         std::map<int64, std::string>{{Three, "012"}, {Five, "01234"}, {Failing, "1"}, {Floats, "7.000000, "}});
  EXPECT_EQUAL(Ends->at(Five), "success \"done\"");
  EXPECT_CONTAINS(Ends->at(Failing), "midway");
  EXPECT_EQUAL(Ends->at(Refused), "failure The texture is None.");
  EXPECT(!Play->IsCallPending(Five) && !Play->CancelCall(Five));
}

CASE(NodesAndCallbacksKeepTheirPartialResultsToThemselves) {
  for (const bool bIsThreaded : {true, false}) {
    Case::FPlay Play(CountingScript);
    Play->ShouldUseMultithreading = bIsThreaded;
    const auto Ends = WatchEnds(Play);
    Play.Begin();
    Case::RunNode(UTensorFlowAsyncCall::SendJsonInputAsync(Play.Component, u"2"), Play);
    for (const char* Event : {"PartialPin 0", "PartialPin 1", "Success \"done\""}) EXPECT_EQUAL(Play.Next(), Event);

    int64 Told = 0;
    const auto Note = [&](const FTensorFlowResult& Result) {
      Told = Result.Call;
      Play.Heard->push_back(Case::Show(Result.Text));
    };
    const int64 Handle = Play->SendJsonInput(u"2", Note, Note);
    for (const char* Event : {"0", "1", "\"done\""}) EXPECT_EQUAL(Play.Next(), Event);
    EXPECT_EQUAL(Told, Handle);
    Play->SendJsonInput(u"2", Note);
    EXPECT_EQUAL(Play.Next(), "\"done\"");
    EXPECT(Ends->empty());
    Play->GetOwner()->Destroy();
  }
}

CASE(WithoutMultithreadingAPartialResultMayCallAgainOrEndThePlay) {
  Case::FPlay Play(CountingScript);
  Play->ShouldUseMultithreading = false;
  Play.Begin();
  const auto Note = [&](const FTensorFlowResult& Result) { Play.Heard->push_back(Case::Show(Result.Text)); };
  Play->SendJsonInput(u"1", Note, [&](const FTensorFlowResult&) {
    Play->SaveModel(u"a");
    Play->SendJsonInput(u"1");
  });
  Play->SendJsonInput(u"3", Note, [&](const FTensorFlowResult&) { Play->GetOwner()->Destroy(); });
  EXPECT(*Play.Heard == std::vector<std::string>{"Saved a \"a\"", "Partial 0", "Results \"done\"", "\"done\"",
                                                 "The script ended before it answered."});
}

CASE(ACallIsCancelledWhetherItStreamsRunsOrWaits) {
  Case::FPlay Play(CountingScript);
  const auto Ends = WatchEnds(Play);
  Play.Begin();
  const int64 Stream = Play->SendFunctionCall(u"endless", u"first", {});
  EXPECT_EQUAL(Play.Next(), "Partial first");
  Play.Heard->clear();
  EXPECT(Play->CancelCall(Stream) && !Play->CancelCall(Stream));
  EXPECT_EQUAL(Play.Next(), "Cancelled " + Case::Show(Stream));
  Case::AwaitLog("closed first");

  const int64 Running = Play->SendFunctionCall(u"stuck", u"", {});
  EXPECT_EQUAL(Play.Next(), "Event Stuck ");
  const int64 Waiting = Play->SendJsonInput(u"1");
  Play->SaveModel(u"kept");
  Play->CancelAllCalls();
  EXPECT_EQUAL(Play.Next(), "Cancelled " + Case::Show(Waiting));
  EXPECT_EQUAL(Play.Next(), "Cancelled " + Case::Show(Running));
  EXPECT_EQUAL(Play.Next(), "Saved kept \"kept\"");
  EXPECT_EQUAL(Ends->size(), 3);
  EXPECT_EQUAL(Ends->at(Running), "cancelled The call was cancelled.");

  const std::size_t ObjectsBefore = StandIn::CollectGarbage();
  auto* Node = Case::RunNode(UTensorFlowAsyncCall::CallCustomFunctionAsync(Play.Component, u"endless", u"node"), Play);
  EXPECT_EQUAL(Play.Next(), "PartialPin node");
  EXPECT(Node->Cancel());
  EXPECT_EQUAL(NextSkippingMore(Play), "CancelledPin The call was cancelled.");
  EXPECT(!Node->Cancel());
  Case::AwaitLog("closed node");
  EXPECT(Play.Heard->empty() && StandIn::Logged.find("Error") == std::string::npos);
  EXPECT_EQUAL(StandIn::CollectGarbage(), ObjectsBefore);
}

CASE(ACancellationThatCrossesTheResultStillEndsTheCallOnce) {
  Case::FPlay Play(CountingScript);
  const auto Ends = WatchEnds(Play);
  Play.Begin();
  std::map<int64, bool> WasCancelled;
  for (int32 Round = 0; Round < 300; ++Round) {
    const int64 Handle = Play->SendJsonInput(u"2");
    for (int32 Frame = 0; Frame < Round % 30 * 20; ++Frame) StandIn::Tick();
    WasCancelled[Handle] = Play->CancelCall(Handle);
  }
  EXPECT(StandIn::TickUntil([&] { return Ends->size() == 300; }));
  for (const auto& [Handle, bCancelled] : WasCancelled) {
    EXPECT_CONTAINS(Ends->at(Handle), (bCancelled ? "cancel" : "done"));
  }
}

CASE(AHandleMeansNothingToAnotherComponentOrAfterARestart) {
  Case::FPlay One(CountingScript), Other(CountingScript);
  One.Begin();
  Other.Begin();
  const int64 Ones = One->SendFunctionCall(u"endless", u"one", {});
  const int64 Others = Other->SendFunctionCall(u"endless", u"other", {});
  EXPECT(!Other->CancelCall(Ones) && !Other->CancelCall(0) && !Other->CancelCall(-1));
  One->RestartScript();
  const int64 Restarted = One->SendFunctionCall(u"endless", u"again", {});
  EXPECT(!One->CancelCall(Ones) && !One->IsCallPending(Ones));
  EXPECT(One->CancelCall(Restarted) && Other->CancelCall(Others));
}

CASE(EndPlayInMidStreamEndsEachCallOnce) {
  Case::FPlay Play(CountingScript);
  const auto Ends = WatchEnds(Play);
  Play.Begin();
  const int64 Plain = Play->SendFunctionCall(u"endless", u"plain", {});
  EXPECT_EQUAL(Play.Next(), "Partial plain");
  Case::RunNode(UTensorFlowAsyncCall::SendFunctionCallAsync(Play.Component, u"endless", u"node", {}), Play);
  EXPECT_EQUAL(NextSkippingMore(Play), "PartialPin node");
  int64 Cancelled = 0;
  Play->CallCustomFunction(
      u"endless", u"callback", [&](const FTensorFlowResult& Result) { Play.Heard->push_back(Case::Show(Result.Text)); },
      [&, Held = std::string(100, 'x')](const FTensorFlowResult&) {
        Cancelled = Play->SendJsonInput(u"1");
        Play->CancelCall(Cancelled);
        Play->GetOwner()->Destroy();
        EXPECT_EQUAL(Held, std::string(100, 'x'));
      });
  EXPECT_EQUAL(NextSkippingMore(Play), "Failure The script ended before it answered.");
  EXPECT_EQUAL(Play.Next(), "The script ended before it answered.");
  EXPECT(Ends->size() == 2 && Ends->contains(Plain) && Ends->contains(Cancelled));
  StandIn::CollectGarbage();
  for (const char* Line : {"closed plain", "closed node", "closed callback"}) Case::AwaitLog(Line);
  EXPECT(Play.Heard->empty() && Ends->size() == 2);
}

CASE(NoEventFollowsAnEndPlayInOnCallEnded) {
  Case::FPlay Play(CountingScript);
  Play->OnCallEnded.StandInListen([&](const FTensorFlowResult&) { Play->GetOwner()->Destroy(); });
  Play.Begin();
  Play->SendJsonInput(u"0");
  EXPECT(StandIn::TickUntil([&] { return !IsValid(Play.Component); }));
  EXPECT(Play.Heard->empty());
}

CASE(SavingAScriptInTheEditorReloadsItForEachComponent) {
  Case::FPlay One(VersionedScript(1)), Other(VersionedScript(1));
  One.Begin();
  Other.Begin();
  Case::WriteScript(VersionedScript(22));
  for (Case::FPlay* Play : {&One, &Other}) {
    EXPECT_EQUAL(Play->Next(), "Setup");
    (*Play)->SendJsonInput(u"0");
    EXPECT_EQUAL(Play->Next(), "Results 22");
  }
}

CASE(WhereNothingIsReloadedRestartScriptStillRunsTheNewCode) {
  for (const bool bIsEditor : {true, false}) {
    GIsEditor = bIsEditor;
    GetMutableDefault<UTensorFlowSettings>()->bReloadScriptsInEditor = !bIsEditor;
    Case::FPlay One(VersionedScript(1)), Other(VersionedScript(1));
    One.Begin();
    Other.Begin();
    Case::WriteScript(VersionedScript(22));
    const auto Until = std::chrono::steady_clock::now() + std::chrono::milliseconds(1500);
    StandIn::TickUntil([&] { return std::chrono::steady_clock::now() > Until; });
    One->SendJsonInput(u"0");
    EXPECT_EQUAL(One.Next(), "Results 1");
    One->RestartScript();
    EXPECT_EQUAL(One.Next(), "Setup");
    One->SendJsonInput(u"0");
    EXPECT_EQUAL(One.Next(), "Results 22");
    One->GetOwner()->Destroy();
    Other->GetOwner()->Destroy();
  }
}

CASE(EachOfACrowdGetsItsOwnRowAndOnlySubclassesTick) {
  UWorld* World = Case::NewWorld();
  std::vector<Case::FPlay> Crowd;
  const char* Script =
      "    import tfue\n    @tfue.batched\n    def onTensorInput(self, rows):\n        return 2 * rows[:, 0]";
  Crowd.emplace_back(Script, Case::NewComponent<UTensorFlowCaseComponent>(World));
  while (Crowd.size() < 300) Crowd.emplace_back(Script, Case::NewComponent<UTensorFlowComponent>(World));
  World->StandInBeginPlay();
  for (Case::FPlay& Play : Crowd) EXPECT_EQUAL(Play.Next(), "Setup");
  for (int32 Index = 0; Index < 300; ++Index) Crowd[Index]->SendTensorInput({.Integers = {Index}});
  for (int32 Index = 0; Index < 300; ++Index) {
    EXPECT_EQUAL(Crowd[Index].Next(), "Results " + Case::Show(2 * Index));
    EXPECT(Crowd[Index]->bStandInTicks == (Index == 0));
  }
}

CASE(AFloodOfCallsIsCountedInPlaceOfBeingLogged) {
  Case::FPlay Play(CountingScript);
  Play.Begin();
  for (int32 Call = 0; Call < 1000; ++Call) Play->SendJsonInput(u"0");
  Case::AwaitLog("900 more calls were not logged.");
  StandIn::Logged.clear();
  Play->SaveModel(u"later");
  Case::AwaitLog("script: save later");
}
