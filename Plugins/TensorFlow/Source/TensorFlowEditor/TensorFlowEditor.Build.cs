using UnrealBuildTool;

public class TensorFlowEditor : ModuleRules
{
    public TensorFlowEditor(ReadOnlyTargetRules Target) : base(Target)
    {
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        PrivateDependencyModuleNames.AddRange(new[]
        {
            "Core", "CoreUObject", "DeveloperSettings", "Engine", "InputCore", "Slate", "SlateCore", "TensorFlow",
            "ToolMenus",
        });
    }
}
