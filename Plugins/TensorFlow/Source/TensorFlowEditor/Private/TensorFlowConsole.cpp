#include "TensorFlowConsole.h"

#include "TensorFlowModule.h"

#define LOCTEXT_NAMESPACE "TensorFlowEditor"

FText FTensorFlowConsole::GetDisplayName() const {
  return LOCTEXT("ConsoleName", "TensorFlow");
}

FText FTensorFlowConsole::GetDescription() const {
  return LOCTEXT("ConsoleDescription", "Run Python where the TensorFlow scripts run");
}

FText FTensorFlowConsole::GetHintText() const {
  return LOCTEXT("ConsoleHint", "Enter Python, such as: import upypip as pip; pip.list()");
}

bool FTensorFlowConsole::Exec(const TCHAR* Input) {
  UE_LOG(LogTensorFlow, Display, TEXT(">>> %s"), Input);
  History.Add(Input);
  FTensorFlowModule::Get().RunConsole(Input);
  return true;
}

#undef LOCTEXT_NAMESPACE
