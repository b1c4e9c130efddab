using System.IO;
using UnrealBuildTool;

public class TensorFlowExamples : ModuleRules
{
    public TensorFlowExamples(ReadOnlyTargetRules Target) : base(Target)
    {
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        PublicDependencyModuleNames.AddRange(new[] { "AudioMixer", "Core", "CoreUObject", "Engine", "TensorFlow" });

        // The sample worlds' rules, which the player compiles too.
        CppStandard = CppStandardVersion.Cpp20;
        PrivateIncludePaths.Add(Path.Combine(ModuleDirectory, "..", "..", "samples"));
    }
}
