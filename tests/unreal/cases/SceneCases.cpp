// Scripts reach the stand-in's objects through the real bridge. The functions here are the cases' own.

#include "CaseScripts.h"
#include "Scene/TensorFlowObjectIds.h"
#include "StandIn/Describe.h"
#include "TensorFlowCaseScene.h"

namespace {

using AOrc = ATensorFlowCaseOrc;

FString RunAndWait(UTensorFlowComponent* Component, const TCHAR* Code) {
  FString Results;
  bool bSuccess = false;
  Component->CallCustomFunction(u"run", Code, Results, bSuccess);
  return bSuccess ? Results : FString(u"failed");
}

void DefineOrcFunctions() {
  using StandIn::AddFunction;
  UClass* Orc = AOrc::StaticClass();
  AddFunction(
      Orc, u"Hurt", FUNC_BlueprintCallable, {"Amount", "Left", "Attacker", "Weapon"},
      +[](AOrc* Self, float Amount, float& Left, AActor* Attacker, const FString& Weapon) {
        Left = Self->Health -= Amount;
        Self->OnHurt.Broadcast(Attacker, Weapon);
        return Left > 0;
      });
  AddFunction(Orc, u"Hidden", 0, {}, +[](AOrc*) {});
  AddFunction(Orc, u"Rest", FUNC_BlueprintCallable, {"LatentInfo"}, +[](AOrc*, FTensorFlowCaseLatentInfo) {});
  FTensorFlowCaseLatentInfo::StaticStruct()->StandInSetName(u"LatentActionInfo");
  AddFunction(
      Orc, u"Ask", FUNC_BlueprintCallable, {},
      +[](AOrc* Self) { return RunAndWait(Self->FindComponentByClass<UTensorFlowComponent>(), u"1"); });
  AddFunction(
      Orc, u"Restart", FUNC_BlueprintCallable, {},
      +[](AOrc* Self) { Self->FindComponentByClass<UTensorFlowComponent>()->RestartScript(); });
  AddFunction(
      Orc, u"Summon", FUNC_BlueprintCallable | FUNC_Static, {"WorldContextObject", "Kind"},
      +[](UObject*, UObject* Context, UClass* Kind) -> AActor* {
        return Kind == AOrc::StaticClass() ? Context->GetWorld()->SpawnActor<AOrc>() : nullptr;
      });
  AddFunction(
      AActor::StaticClass(), u"K2_DestroyActor", FUNC_BlueprintCallable, {}, +[](AActor* Self) { Self->Destroy(); });
}

/// An orc whose script evaluates what it is given.
struct FOrcPlay : Case::FPlay {
  explicit FOrcPlay(const std::string& Methods = "")
      : FPlay(Methods + R"(
    def run(self, code):
        import unreal_engine as ue
        try:
            return repr(eval(code, {"ue": ue, "self": self, "orc": self.uobject.get_owner(), "np": np}))
        except ue.SceneError as error:
            return f"{type(error).__name__}: {error}")",
              NewObject<UTensorFlowComponent>(Case::NewWorld()->SpawnActor<AOrc>())),
        Orc(Cast<AOrc>(Component->GetOwner())) {
    DefineOrcFunctions();
    Component->VerbosePythonLog = false;
    Begin();
  }

  FString Run(const TCHAR* Code) { return RunAndWait(Component, Code); }

  AOrc* Orc;
};

}  // namespace

CASE(AScriptReachesWhatABlueprintCouldOfItsActor) {
  FOrcPlay Play;
  EXPECT_EQUAL(Play.Run(u"orc.Health, orc.home, orc.Target, orc.get_class() == ue.classes.TensorFlowCaseOrc"),
               u"(90, FVector(x=1, y=2, z=3), None, True)");
  Play.Run(u"setattr(orc, 'Home', np.arange(3)), setattr(orc, 'Friends', [orc]), setattr(orc, 'Target', orc)");
  EXPECT(Play.Orc->Home.Z == 2 && Play.Orc->Friends[0] == Play.Orc && Play.Orc->Target == Play.Orc);
  EXPECT_EQUAL(Play.Run(u"orc.Target is orc.Friends[0] is orc"), u"True");

  Play.Run(u"orc.set_actor_transform(ue.FTransform((1, 2, 3), ue.FRotator(10, 20, 30), (2, 2, 2)))");
  const FRotator Rotation = Play.Orc->GetActorRotation();
  EXPECT(Rotation.Roll == 10 && Rotation.Pitch == 20 && Rotation.Yaw == 30 && Play.Orc->GetActorScale3D().X == 2);
  EXPECT_EQUAL(Play.Run(u"orc.get_actor_location(), orc.get_actor_rotation()"),
               u"(FVector(x=1, y=2, z=3), FRotator(roll=10, pitch=20, yaw=30))");
  const FVector Up = Play.Orc->GetActorUpVector();
  EXPECT_CONTAINS(Play.Run(u"'%f %f %f' % tuple(orc.get_actor_up())"),
                  Case::Show(Up.X) + " " + Case::Show(Up.Y) + " " + Case::Show(Up.Z));

  for (const auto& [Code, Message] :
       {std::pair(u"orc.Secret", "has no property or function named Secret"),
        std::pair(u"orc.Hidden()", "has no property or function named Hidden"),
        std::pair(u"orc.Helth", "Did you mean Health?"), std::pair(u"orc.Rest({})", "Rest is a latent function"),
        std::pair(u"orc.get_property('x' * 2000)", "has no property named xxx"),
        std::pair(u"ue.classes.TensorFlowCaseOrc.Health", "only static functions"),
        std::pair(u"orc.Hurt('x', None, '')", "Amount: The value must be a number"),
        std::pair(u"orc.Hurt(1, self.uobject, '')", "must be of the class Actor"),
        std::pair(u"orc.Summon(orc, orc)", "must be of the class Class"),
        std::pair(u"orc.Hurt(1)", "Hurt(Amount, Attacker, Weapon) lacks its argument Attacker")}) {
    EXPECT_CONTAINS(Play.Run(Code), Message);
  }
  Play.Run(u"setattr(orc, 'Level', 4)");
  EXPECT_CONTAINS(Play.Next(), "Level is read-only");
  Play.Run(u"setattr(orc, 'Home', ue.FRotator())");
  EXPECT_CONTAINS(Play.Next(), "Vector has no field named roll");
  EXPECT(Play.Orc->Health == 90 && Play.Orc->Level == 3);
}

CASE(AScriptCallsFunctionsAndHearsEvents) {
  FOrcPlay Play;
  Play.Run(u"orc.bind_event('OnHurt', lambda who, weapon: self.callEvent(weapon, who is orc))");
  EXPECT_EQUAL(Play.Run(u"orc.Hurt(10, orc, Weapon='axe')"), u"(True, 80)");
  EXPECT_EQUAL(Play.Next(), "Event axe True");
  EXPECT_EQUAL(Play.Run(u"ue.classes.TensorFlowCaseOrc.Summon(orc.get_class()).Health"), u"90");

  const std::size_t WithListener = StandIn::CollectGarbage();
  Play.Run(u"orc.unbind_event('OnHurt')");
  EXPECT(StandIn::CollectGarbage() == WithListener - 1);
  Play.Orc->OnHurt.Broadcast(nullptr, u"club");
  Play.Run(u"self.callEvent('Last')");
  EXPECT_EQUAL(Play.Next(), "Event Last ");
}

CASE(HandlesKeepNothingAliveAndDoNotPileUp) {
  FOrcPlay Play;
  Play.Orc->Loot = NewObject<UObject>(nullptr, u"Gold");
  Play.Run(u"self.stored.update(loot=orc.Loot)");
  Play.Orc->Loot = nullptr;
  StandIn::CollectGarbage();
  EXPECT_EQUAL(Play.Run(u"self.stored['loot'].is_valid()"), u"False");
  EXPECT_EQUAL(Play.Run(u"self.stored['loot'].Worth"), u"DestroyedError: Gold has been destroyed.");

  for (int32 Round = 0; Round < 5; ++Round) {
    Play.Run(
        u"[(each := orc.Summon(orc.get_class()), each.bind_event('OnHurt', print), each.actor_destroy()) for _ in "
        u"range(200)]");
    EXPECT(StandIn::CollectGarbage() < 100);
  }
  EXPECT(TensorFlow::CountObjectIds() < 400);
}

CASE(TicksFollowTheWorldsTimeAndStopInAPause) {
  FOrcPlay Play(R"(
    seconds = 0
    def onTick(self, seconds):
        self.seconds += seconds
        self.uobject.set_actor_location(self.seconds, 0, 0))");
  EXPECT(StandIn::TickUntil([&] { return Play.Orc->GetActorLocation().X > 0.1; }));
  UWorld* World = Play.Orc->GetWorld();
  World->bStandInPaused = true;
  for (int32 Frame = 0; Frame < 2; ++Frame) {
    Play.Run(u"0");
    StandIn::Tick();
  }
  const FString Paused = Play.Run(u"self.seconds");
  StandIn::Tick();
  EXPECT_EQUAL(Play.Run(u"self.seconds"), Paused);
  EXPECT(Play.Orc->GetActorLocation().X <= World->GetTimeSeconds());
}

CASE(ACallThatWaitsForItsOwnScriptOrEndsThePlayFailsAtOnce) {
  FOrcPlay Play;
  EXPECT_EQUAL(Play.Run(u"orc.Ask()"), u"'failed'");
  EXPECT_CONTAINS(Play.Next(), "inside a function that this script has called");
  EXPECT_EQUAL(Play.Run(u"orc.Restart()"), u"failed");
  EXPECT_EQUAL(Play.Next(), "Setup");
  EXPECT_EQUAL(Play.Run(u"orc.K2_DestroyActor()"), u"failed");
  StandIn::CollectGarbage();
  StandIn::Tick();
}
