using UnrealBuildTool;

public class TensorFlowExamplesTarget : TargetRules
{
    public TensorFlowExamplesTarget(TargetInfo Target) : base(Target)
    {
        Type = TargetType.Game;
        DefaultBuildSettings = BuildSettingsVersion.Latest;
        IncludeOrderVersion = EngineIncludeOrderVersion.Latest;
        ExtraModuleNames.Add("TensorFlowExamples");
    }
}
