#include "Case.h"
#include "Core/Platform/System.h"
#include "TensorFlowSettings.h"

int main(int Count, char** Arguments) {
  EXPECT(Count == 2 && Case::All().contains(Arguments[1]));
  if (const std::optional<std::string> Python = tfue::environmentVariable("CASE_PYTHON")) {
    GetMutableDefault<UTensorFlowSettings>()->BasePython.FilePath = StandIn::Widen(*Python).c_str();
    GetMutableDefault<UTensorFlowSettings>()->bUsePythonAsIs = true;
  }
  StandIn::StartModules();
  Case::All()[Arguments[1]]();
  StandIn::StopModules();
}
