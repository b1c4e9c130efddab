#include "Containers/Ticker.h"
#include "CoreMinimal.h"
#include "Features/IModularFeatures.h"
#include "Framework/Commands/UIAction.h"
#include "Misc/App.h"
#include "Misc/Paths.h"
#include "Modules/ModuleManager.h"
#include "TensorFlowConsole.h"
#include "TensorFlowModule.h"
#include "TensorFlowNotification.h"
#include "TensorFlowSettings.h"
#include "Textures/SlateIcon.h"
#include "ToolMenus.h"

#define LOCTEXT_NAMESPACE "TensorFlowEditor"

/// The console, the notifications, the items in the Tools menu, and preloading.
class FTensorFlowEditorModule final : public IModuleInterface {
 public:
  void StartupModule() override {
    if (IsRunningCommandlet()) return;
    FTensorFlowModule& Runtime = FTensorFlowModule::Get();
    InstallHandle = Runtime.OnInstallProgress.AddRaw(&InstallNotification, &FTensorFlowNotification::Show);
    CommandHandle = Runtime.OnCommandProgress.AddRaw(&CommandNotification, &FTensorFlowNotification::Show);
    IModularFeatures::Get().RegisterModularFeature(IConsoleCommandExecutor::ModularFeatureName(), &Console);
    UToolMenus::RegisterStartupCallback(
        FSimpleMulticastDelegate::FDelegate::CreateRaw(this, &FTensorFlowEditorModule::AddMenuItems));

    // At the first frame, when the editor can show a notification. A build machine has no first play to spare.
    PreloadHandle = FTSTicker::GetCoreTicker().AddTicker(FTickerDelegate::CreateLambda([](float) {
      if (GetDefault<UTensorFlowSettings>()->bPreloadInEditor && GIsEditor && !FApp::IsUnattended()) {
        FTensorFlowModule::Get().Preload();
      }
      return false;
    }));
  }

  void ShutdownModule() override {
    if (IsRunningCommandlet()) return;
    FTSTicker::GetCoreTicker().RemoveTicker(PreloadHandle);
    UToolMenus::UnRegisterStartupCallback(this);
    UToolMenus::UnregisterOwner(this);
    IModularFeatures::Get().UnregisterModularFeature(IConsoleCommandExecutor::ModularFeatureName(), &Console);
    if (FTensorFlowModule* Runtime = FModuleManager::GetModulePtr<FTensorFlowModule>("TensorFlow")) {
      Runtime->OnInstallProgress.Remove(InstallHandle);
      Runtime->OnCommandProgress.Remove(CommandHandle);
    }
  }

 private:
  void AddMenuItems() {
    FToolMenuOwnerScoped OwnerScope(this);
    FToolMenuSection& Section = UToolMenus::Get()
                                    ->ExtendMenu("LevelEditor.MainMenu.Tools")
                                    ->AddSection("TensorFlow", LOCTEXT("Section", "TensorFlow"));
    const auto Add = [&](FName Name, const FText& Label, const FText& Tip, auto Action) {
      Section.AddMenuEntry(Name, Label, Tip, FSlateIcon(), FUIAction(FExecuteAction::CreateLambda(Action)));
    };
    const FString Project = FPaths::ConvertRelativePathToFull(FPaths::ProjectDir());
    const FString Engine = FPaths::ConvertRelativePathToFull(FPaths::EngineDir());

    const auto AddTemplate = [&](FName Name, const FText& Label, const FString& Template) {
      Add(Name, Label, LOCTEXT("NewTip", "Write a script into Content/Scripts, and set up VS Code and PyCharm."),
          [this, Project, Template] { Run({TEXT("new"), TEXT("--template"), Template, TEXT("--project"), Project}); });
    };
    AddTemplate("TensorFlowNewPlain", LOCTEXT("NewPlain", "New Script"), TEXT("plain"));
    AddTemplate("TensorFlowNewKeras", LOCTEXT("NewKeras", "New Keras Training Script"), TEXT("keras"));
    AddTemplate("TensorFlowNewStreaming", LOCTEXT("NewStreaming", "New Streaming Script"), TEXT("streaming"));
    AddTemplate("TensorFlowNewScene", LOCTEXT("NewScene", "New Scene Script"), TEXT("scene"));
    Add("TensorFlowExample", LOCTEXT("Example", "Add MNIST Example"),
        LOCTEXT("ExampleTip", "Put mnist_example.py into Content/Scripts, and its package into upymodule.json."),
        [this, Project] { Run({TEXT("example"), Project}); });
    Add("TensorFlowRestart", LOCTEXT("Restart", "Restart Python"),
        LOCTEXT("RestartTip", "End the Python process, as when a script hangs, and start a new one."), [] {
          FTensorFlowModule::Get().RestartPython();
          if (GetDefault<UTensorFlowSettings>()->bPreloadInEditor) FTensorFlowModule::Get().Preload();
        });
    Add("TensorFlowDoctor", LOCTEXT("Doctor", "Check Python and Packages"),
        LOCTEXT("DoctorTip", "Run tfue doctor. Its report is in the Output Log."), [this, Project] {
          TArray<FString> Arguments = {TEXT("doctor"), Project};
          if (GetDefault<UTensorFlowSettings>()->bUsePythonAsIs) Arguments.Add(TEXT("--as-is"));
          Run(Arguments);
        });
    Add("TensorFlowPackage", LOCTEXT("Package", "Package with Python"),
        LOCTEXT("PackageTip", "Run tfue package for this platform, into Saved/Packaged. Save your work first."),
        [this, Project, Engine] { Run({TEXT("package"), Project, TEXT("--engine"), Engine}); });
  }

  void Run(const TArray<FString>& Arguments) {
    const bool bStarted = FTensorFlowModule::Get().RunCommand(Arguments);
    CommandNotification.Show({FTensorFlowProgress::EState::Running,
                              bStarted ? FString::Printf(TEXT("Running tfue %s"), *Arguments[0])
                                       : FString(TEXT("Wait for the command that is still running."))});
  }

  FTensorFlowConsole Console;
  FTensorFlowNotification InstallNotification;
  FTensorFlowNotification CommandNotification;
  FDelegateHandle InstallHandle;
  FDelegateHandle CommandHandle;
  FTSTicker::FDelegateHandle PreloadHandle;
};

#undef LOCTEXT_NAMESPACE

IMPLEMENT_MODULE(FTensorFlowEditorModule, TensorFlowEditor)
