#include "CaseScripts.h"
#include "Features/IModularFeatures.h"
#include "Framework/Notifications/NotificationManager.h"
#include "Misc/App.h"
#include "Misc/Paths.h"
#include "TensorFlowSettings.h"
#include "ToolMenus.h"

namespace {

SNotificationItem& AwaitNotification(int32 Index) {
  const auto& Items = FSlateNotificationManager::Get().StandInItems;
  EXPECT(StandIn::TickUntil([&] { return Items.IsValidIndex(Index) && Items[Index]->bStandInFading; }));
  return *Items[Index];
}

}  // namespace

CASE(TheConsoleRunsWhereScriptsDoUntilPythonIsRestarted) {
  IConsoleCommandExecutor& Console = *IModularFeatures::Get().StandInConsole;
  Console.Exec(u"import builtins, upypip as pip");
  Console.Exec(u"builtins.mark = pip.isInstalled('numpy')");
  Console.Exec(u"1 / 0");
  Case::AwaitLog("ZeroDivisionError");
  TArray<FString> History;
  Console.GetExecHistory(History);
  EXPECT_EQUAL(History.Last(), u"1 / 0");

  Case::FPlay Play("    def onJsonInput(self, _):\n        return __builtins__.get('mark')");
  Play.Begin();
  Play->SendJsonInput(u"0");
  EXPECT_EQUAL(Play.Next(), "Results true");

  GetMutableDefault<UTensorFlowSettings>()->bPreloadInEditor = false;
  FToolMenuSection::StandInClick(u"Restart Python");
  EXPECT_CONTAINS(Play.Next(), "Error");
  EXPECT_EQUAL(Play.Next(), "Setup");
  Play->SendJsonInput(u"0");
  EXPECT_EQUAL(Play.Next(), "Results null");
}

CASE(MenuCommandsRunInTheBackgroundAndEndInANotification) {
  FToolMenuSection::StandInClick(u"Add MNIST Example");
  FToolMenuSection::StandInClick(u"Package with Python");
  EXPECT_CONTAINS(FSlateNotificationManager::Get().StandInItems[0]->StandInText, "still running");
  EXPECT(AwaitNotification(0).StandInState == SNotificationItem::CS_Success);
  EXPECT_CONTAINS(AwaitNotification(0).StandInText, "to mnist_example");
  EXPECT(FPaths::FileExists(u"Project/Content/Scripts/mnist_example.py"));

  FToolMenuSection::StandInClick(u"Package with Python");
  EXPECT(AwaitNotification(1).StandInState == SNotificationItem::CS_Fail);
  EXPECT_CONTAINS(AwaitNotification(1).StandInText, "is no Unreal Engine");

  GetMutableDefault<UTensorFlowSettings>()->BasePython.FilePath = u"missing/python";
  FToolMenuSection::StandInClick(u"Check Python and Packages");
  EXPECT_CONTAINS(AwaitNotification(2).StandInText, "Project/missing/python");
}

CASE(TheMenuWritesANewScriptAndTheSettingLetsADebuggerAttachToIt) {
  FToolMenuSection::StandInClick(u"New Streaming Script");
  EXPECT_CONTAINS(AwaitNotification(0).StandInText, "to streaming_script");
  EXPECT(FPaths::FileExists(u"Project/Content/Scripts/streaming_script.py"));
  EXPECT(FPaths::FileExists(u"Project/.vscode/launch.json"));

  GetMutableDefault<UTensorFlowSettings>()->bAllowDebugger = true;
  GetMutableDefault<UTensorFlowSettings>()->DebuggerPort = 0;
  IModularFeatures::Get().StandInConsole->Exec(u"import streaming_script");
  Case::AwaitLog("A debugger can attach at 127.0.0.1:");
}

// The test gives the engine a Python, and leaves none on PATH.
DRIVEN_CASE(TheEditorInstallsAndPreloadsWithTheEnginesPython) {
  FApp::bStandInUnattended = false;
  EXPECT(AwaitNotification(0).StandInState == SNotificationItem::CS_Success);
  IModularFeatures::Get().StandInConsole->Exec(u"import sys; print('pre' + 'loaded', 'tensorflow' in sys.modules)");
  Case::AwaitLog("preloaded");
  EXPECT_CONTAINS(StandIn::Logged, "preloaded True");
  FToolMenuSection::StandInClick(u"Check Python and Packages");
  EXPECT_CONTAINS(AwaitNotification(1).StandInText, "No problems found.");
}
