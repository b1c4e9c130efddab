"""Gives a Blueprint-only project the empty C++ module that its game needs in order to hold a plugin's code.

Without one, the engine may package its own ready-made program, which then cannot find the module TensorFlow.
"""

import re
from contextlib import ExitStack
from pathlib import Path

from tfue.atomic_files import saving
from tfue.errors import TfueError
from tfue.packages import json_text
from tfue.packages.files import encoded_like, explaining
from tfue.packages.manifests import read_json, read_text
from tfue.packages.report import Report
from tfue.shipping.engine import project_file

BY_HAND = "In the editor, choose Tools > New C++ Class once, with the parent class None."

_TARGET = """using UnrealBuildTool;

public class {target}Target : TargetRules
{{
    public {target}Target(TargetInfo Target) : base(Target)
    {{
        Type = TargetType.{kind};
        DefaultBuildSettings = BuildSettingsVersion.Latest;
        IncludeOrderVersion = EngineIncludeOrderVersion.Latest;
        ExtraModuleNames.Add("{name}");
    }}
}}
"""
_RULES = """using UnrealBuildTool;

public class {name} : ModuleRules
{{
    public {name}(ReadOnlyTargetRules Target) : base(Target)
    {{
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        PublicDependencyModuleNames.AddRange(new[] {{ "Core", "CoreUObject", "Engine" }});
    }}
}}
"""
_MODULE = """#include "Modules/ModuleManager.h"

IMPLEMENT_PRIMARY_GAME_MODULE(FDefaultGameModuleImpl, {name}, "{name}");
"""


def is_blueprint_only(project: Path) -> bool:
    return not any(file.name.lower().endswith(".target.cs") for file in (project / "Source").rglob("*"))


def add_game_module(project: Path, report: Report) -> None:
    """Only adds: no file of the project is replaced, and the .uproject gains one entry."""
    descriptor = project_file(project)
    name, source = descriptor.stem, project / "Source"
    files = {
        source / name / f"{name}.Build.cs": _RULES.format(name=name),
        source / name / f"{name}.cpp": _MODULE.format(name=name),
        source / f"{name}Editor.Target.cs": _TARGET.format(name=name, target=f"{name}Editor", kind="Editor"),
        source / f"{name}.Target.cs": _TARGET.format(name=name, target=name, kind="Game"),
    }
    problem = f"{descriptor} has no Source/*.Target.cs, so its game would lack the plugin's code."
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) or name.lower() in ("tensorflow", "tensorfloweditor"):
        raise TfueError(f"{problem} {name!r} cannot be a module's name: rename the .uproject, and package again.")
    if read_json(descriptor).get("Modules") or any(map(Path.exists, files)):
        raise TfueError(f"{problem} It has other parts of a C++ project, so restore that file.")
    with explaining("The project's C++ module cannot be added"), ExitStack() as saves:
        for file, text in files.items():
            saves.enter_context(saving(file)).write_text(text, "ascii")
        listed = _with_module(read_text(descriptor), {"Name": name, "Type": "Runtime", "LoadingPhase": "Default"})
        saves.enter_context(saving(descriptor)).write_bytes(encoded_like(descriptor.read_bytes(), listed))
    report.warning(
        f"A Blueprint-only game cannot hold the plugin's code, so an empty C++ module has been added to {source} and "
        f"listed in {descriptor.name}. Keep both: the editor's Package Project needs them too."
    )


def _with_module(text: str, module: dict[str, str]) -> str:
    brace = text.index("{")
    if empty := next((each for each in json_text.members_of(text, brace) if each.key == "Modules"), None):
        return json_text.with_replaced(text, empty, empty.key, [module])
    return json_text.with_added(text, brace, "Modules", [module])
