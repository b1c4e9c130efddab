using UnrealBuildTool;

public class TensorFlowExamples : ModuleRules
{
    public TensorFlowExamples(ReadOnlyTargetRules Target) : base(Target)
    {
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        PublicDependencyModuleNames.AddRange(new[] { "Core", "CoreUObject", "Engine", "TensorFlow" });
    }
}
