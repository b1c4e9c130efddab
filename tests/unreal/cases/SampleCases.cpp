#include "Case.h"
#include "Components/TextRenderComponent.h"
#include "Misc/AutomationTest.h"
#include "TensorFlowAddSample.h"
#include "TensorFlowMnistSample.h"

namespace {

template <typename Sample>
void PlaySampleUntil(const TCHAR* Caption) {
  UWorld* World = Case::NewWorld();
  const Sample* Actor = World->SpawnActor<Sample>();
  World->StandInBeginPlay();
  StandIn::TickUntil([&] {
    return Actor->Caption->Text.ToString().StartsWith(StandIn::Widen(Case::Show(Caption).substr(0, 9)).c_str()) ||
           StandIn::Logged.find("Error: ") != std::string::npos;
  });
  EXPECT_EQUAL(Actor->Caption->Text.ToString(), Caption);
  World->DestroyWorld(false);
}

}  // namespace

DRIVEN_CASE(TheSampleActorsAddAndReadADigit) {
  PlaySampleUntil<ATensorFlowAddSample>(u"5 + 2 = 7");
  PlaySampleUntil<ATensorFlowMnistSample>(u"That is a 7");
  PlaySampleUntil<ATensorFlowMnistSample>(u"That is a 7");
  EXPECT_CONTAINS(StandIn::Logged, "Loaded mnist_cnn.keras");
}

CASE(TheAutomationTestsPassOnTheStandIn) {
  EXPECT(FAutomationTestBase::StandInTests().Num() > 0);
  for (const auto& Test : FAutomationTestBase::StandInTests()) {
    const bool bPassed = Test.Value->RunTest(u"");
    EXPECT_EQUAL(Test.Value->StandInErrors, "");
    EXPECT(bPassed);
  }
}
