"""What a project that used TensorFlow-Unreal needs when this plugin takes its place."""

import re
from pathlib import Path

from tfue.errors import TfueError
from tfue.locations import plugin_folder, scripts_folder
from tfue.packages.editing import Editor
from tfue.packages.folders import files_below
from tfue.packages.manifests import Manifest, modules_of, read_json
from tfue.packages.report import Report
from tfue.packages.requirement import from_entry
from tfue.packages.sources import MANIFEST, plugins_of

# The plugins that had to be dragged in beside TensorFlow-Unreal.
_COMPANIONS = ("UnrealEnginePython", "SocketIOClient", "MachineLearningRemote", "PythonCLI")
_ASSET_HEAD = 4 << 20  # an asset names what it uses in a table near its start
_SHOWN = 5


def carry_over_packages(old_plugin: Path, owner: Path, report: Report) -> None:
    """Moves what users added to the old plugin's manifest into the manifest of `owner`, a project or a plugin."""
    ours = {each.name: str(each) for each in Manifest(scripts_folder(plugin_folder()) / MANIFEST).requirements}
    editor = Editor(owner)
    for file in (scripts_folder(old_plugin) / name for name in (MANIFEST, "ue4pymodule.json")):
        try:
            modules = modules_of(read_json(file)) if file.exists() else {}
            listed = {each.name for each in editor.requirements() if str(each) not in ours.values()}
        except TfueError as error:
            report.warning(f"No packages were carried over. {error}")
            continue
        for name, version in modules.items():
            try:
                wanted = from_entry(name, str(version), file)
            except TfueError as error:
                report.warning(f"{name} in {file} was not carried over: {error}")
                continue
            if name.lower() == "tensorflow-gpu":
                report.log("For a GPU, run `tfue pip profile cuda` on Linux, or `tfue pip profile torch` on Windows.")
            # A mere minimum for one of the plugin's own packages says nothing new.
            if wanted.name not in listed and (wanted.name not in ours or re.search("[<~!]|==", wanted.versions)):
                editor.add(wanted)
                report.log(f"Carried over {wanted} to {', '.join(map(str, editor.drafts))}")
    editor.save()


def advise_on_companions(project: Path, report: Report) -> None:
    """Says which of the old plugins can go, by looking for their names in the project's assets and build rules."""
    plugins = plugins_of(project)
    found = {each: file for each in plugins for name in _COMPANIONS if (file := each / f"{name}.uplugin").exists()}
    if not found:
        return
    patterns = {folder: _mention_of(file) for folder, file in found.items()}
    users: dict[Path, list[str]] = {folder: [] for folder in found}
    owners = [project, *(each for each in plugins if each not in found and each.name != "TensorFlow")]
    for file in (file for owner in owners for part in ("Content", "Source") for file in files_below(owner / part)):
        if file.name.endswith((".uasset", ".umap", ".Build.cs")):
            with file.open("rb") as stream:
                head = stream.read(_ASSET_HEAD)
            for folder in (folder for folder, pattern in patterns.items() if pattern.search(head)):
                users[folder].append(file.relative_to(project).as_posix())
    for folder, files in users.items():
        if files:
            more = f" and {len(files) - _SHOWN} more" if len(files) > _SHOWN else ""
            report.log(f"Keep {folder} for now: it is still used by {', '.join(files[:_SHOWN])}{more}.")
        else:
            report.log(f"Remove {folder}, and its entry in the .uproject: no asset or build rule uses it.")


def _mention_of(descriptor: Path) -> re.Pattern[bytes]:
    """Assets say /Script/Module or /Plugin/Asset, and build rules say "Module"."""
    names = re.findall(rb'"Name"\s*:\s*"(\w+)"\s*,\s*"Type"', descriptor.read_bytes())
    modules = b"|".join([descriptor.stem.encode(), *names])
    return re.compile(rb'/Script/(?:%s)\b|"(?:%s)"|(?<![\w/])/%s/' % (modules, modules, descriptor.stem.encode()))
