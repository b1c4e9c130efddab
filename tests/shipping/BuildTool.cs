// Stands in for Unreal's build tool: just enough to compile the plugin's rules, run them and print what they stage.
using System;
using System.Collections.Generic;
using System.IO;

namespace UnrealBuildTool
{
    public enum UnrealTargetPlatform { Win64, Linux, Mac }
    public enum PCHUsageMode { UseExplicitOrSharedPCHs }
    public enum CppStandardVersion { Cpp20 }
    public enum StagedFileType { NonUFS }

    public class BuildException : Exception
    {
        public BuildException(string Message) : base(Message) { }
    }

    public class ReadOnlyTargetRules
    {
        public UnrealTargetPlatform Platform;
        public bool bBuildEditor, bGenerateProjectFiles;
        public FileInfo ProjectFile;
    }

    public class RuntimeDependencyList
    {
        public void Add(string Path, StagedFileType Type) { Console.WriteLine(Type + "\t" + Path); }
    }

    public class ModuleRules
    {
        public static string EngineDirectory, PluginDirectory, ModuleDirectory;
        public PCHUsageMode PCHUsage;
        public CppStandardVersion CppStandard;
        public bool bUseUnity;
        public RuntimeDependencyList RuntimeDependencies = new RuntimeDependencyList();
        public List<string> ExternalDependencies = new List<string>(), PublicSystemLibraries = new List<string>(),
            PublicIncludePaths = new List<string>(), PrivateDefinitions = new List<string>(),
            PublicDependencyModuleNames = new List<string>(), PrivateDependencyModuleNames = new List<string>();

        public ModuleRules(ReadOnlyTargetRules Target) { }

        // ENGINE PLUGIN UPROJECT Game|Editor
        static void Main(string[] Arguments)
        {
            EngineDirectory = Arguments[0];
            PluginDirectory = Arguments[1];
            new TensorFlow(new ReadOnlyTargetRules
            {
                Platform = UnrealTargetPlatform.Win64,
                ProjectFile = new FileInfo(Arguments[2]),
                bBuildEditor = Arguments[3] == "Editor"
            });
        }
    }
}
