using UnrealBuildTool;

public class TensorFlowExamplesEditorTarget : TargetRules
{
    public TensorFlowExamplesEditorTarget(TargetInfo Target) : base(Target)
    {
        Type = TargetType.Editor;
        DefaultBuildSettings = BuildSettingsVersion.Latest;
        IncludeOrderVersion = EngineIncludeOrderVersion.Latest;
        ExtraModuleNames.Add("TensorFlowExamples");
    }
}
