using System.Diagnostics;
using System.IO;
using System.Text;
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

        PublicDependencyModuleNames.AddRange(new[] { "AudioMixer", "Core", "CoreUObject", "DeveloperSettings", "Engine", "InputCore" });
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

        bool bCanCarryPython = Target.Platform == UnrealTargetPlatform.Win64 || Target.Platform == UnrealTargetPlatform.Linux;
        if (bCanCarryPython && !Target.bBuildEditor && !Target.bGenerateProjectFiles && Target.ProjectFile != null)
        {
            StageForGame(Target);
        }
    }

    // `tfue package` prepares what the game needs, and lists it. The files stay loose: Python cannot read a .pak.
    private void StageForGame(ReadOnlyTargetRules Target)
    {
        string Pythons = Path.Combine(EngineDirectory, "Binaries", "ThirdParty", "Python3");
        string Python = Path.Combine(Pythons, Path.DirectorySeparatorChar == '/' ? "Linux/bin/python3" : "Win64/python.exe");
        ProcessStartInfo Start = new ProcessStartInfo(File.Exists(Python) ? Python : "python3");
        Start.UseShellExecute = false;
        Start.RedirectStandardOutput = true;
        Start.StandardOutputEncoding = Encoding.UTF8;
        string Main = Path.Combine(PluginDirectory, "Content", "Scripts", "tfue", "__main__.py");
        Start.Arguments = $"-I -X utf8 \"{Main}\" package \"{Target.ProjectFile.FullName}\" --for-build"
            + $" --platform {Target.Platform} --engine \"{EngineDirectory}\"";

        using (Process Staging = Process.Start(Start))
        {
            for (string Line; (Line = Staging.StandardOutput.ReadLine()) != null;)
            {
                string[] Parts = Line.Split('\t');
                if (Parts[0] == "stage")
                {
                    RuntimeDependencies.Add(Parts[1], StagedFileType.NonUFS);
                }
                else if (Parts[0] == "watch")
                {
                    // The build tool keeps what these rules gave until such a file changes.
                    ExternalDependencies.Add(Parts[1]);
                }
                else
                {
                    System.Console.WriteLine(Line);
                }
            }
            Staging.WaitForExit();
            if (Staging.ExitCode != 0)
            {
                throw new BuildException("The TensorFlow plugin could not stage the game's Python. The lines above say why.");
            }
        }
    }
}
