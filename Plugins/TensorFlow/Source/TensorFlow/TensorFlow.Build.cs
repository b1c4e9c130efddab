using UnrealBuildTool;

public class TensorFlow : ModuleRules
{
    public TensorFlow(ReadOnlyTargetRules Target) : base(Target)
    {
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        CppStandard = CppStandardVersion.Cpp20;

        // The core is plain C++ in which each file keeps its own private names, and some include Windows' headers.
        bUseUnity = false;

        // For "Core/...". The core exports no symbols, so other modules can use only what its headers define.
        PublicIncludePaths.Add(ModuleDirectory);
        PrivateDefinitions.Add("TFUE_IN_UNREAL=1");

        PublicDependencyModuleNames.AddRange(new[] { "Core", "CoreUObject", "DeveloperSettings", "Engine", "InputCore" });
        PrivateDependencyModuleNames.AddRange(new[] { "AudioCaptureCore", "EnhancedInput", "ImageCore", "Projects", "RenderCore", "RHI" });

        // To keep the editor at full speed behind a trainer's window.
        if (Target.bBuildEditor)
        {
            PrivateDependencyModuleNames.Add("UnrealEd");
        }

        if (Target.Platform == UnrealTargetPlatform.Win64)
        {
            PublicSystemLibraries.Add("ws2_32.lib");
        }
    }
}
