"""Where the plugin, the player, a project and the user's own files are."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from tfue.errors import TfueError, UsageError

_PACKAGE = Path(__file__).resolve().parent
_PACKED_PLUGIN = _PACKAGE / "_plugin" / "TensorFlow"


def is_installed_wheel() -> bool:
    """Otherwise this package is inside a plugin, in a clone or in a project."""
    return _PACKED_PLUGIN.is_dir()


def plugin_folder() -> Path:
    """The Unreal plugin: the one that holds this package, or the copy inside an installed wheel."""
    return _PACKED_PLUGIN if is_installed_wheel() else _PACKAGE.parents[2]


def scripts_folder(root: Path) -> Path:
    """Where a project or a plugin keeps its Python."""
    return root / "Content" / "Scripts"


def plugin_package() -> Path:
    """The plugin's tfue, which other Pythons run. Unlike a wheel's, it has TFPluginAPI beside it and nothing else."""
    return scripts_folder(plugin_folder()) / "tfue"


def player_program() -> Path:
    """The headless host: the one that TFUE_PLAYER names, else the wheel's, else the checkout's."""
    if named := os.environ.get("TFUE_PLAYER"):
        return Path(named)
    name = "tfue-player.exe" if sys.platform == "win32" else "tfue-player"
    # The checkout or, for the copy of this package in a wheel's plugin, the wheel's own package.
    outside_plugin = plugin_folder().parents[1]
    for folder in (_PACKAGE / "_bin", outside_plugin / "_bin", outside_plugin / "build"):
        if (folder / name).is_file():
            return folder / name
    if is_installed_wheel():
        raise TfueError(f"The player is missing from {_PACKAGE / '_bin'}. Install tfue again.")
    raise TfueError("The player is not built. In a clone of tfue, run `python dev.py setup` or `pip install .`.")


def player_variables() -> dict[str, str]:
    """Lead a project's own copy of this package, which has no player, to ours."""
    try:
        return {"TFUE_PLAYER": str(player_program())}
    except TfueError:
        return {}


def onnx_runtime_library(site_packages: Iterable[str | Path]) -> Path | None:
    """The library that the core loads, in the first of these folders that has the onnxruntime package."""
    name = {"win32": "onnxruntime.dll", "darwin": "libonnxruntime.*dylib"}.get(sys.platform, "libonnxruntime.so*")
    return next((file for folder in site_packages for file in Path(folder, "onnxruntime", "capi").glob(name)), None)


def project_around(folder: Path) -> Path:
    """The nearest folder, from this one upwards, that holds a .uproject or Content/Scripts. Else this one."""
    folder = folder.resolve()
    candidates = (folder, *folder.parents)
    projects = (each for each in candidates if scripts_folder(each).is_dir() or any(each.glob("*.uproject")))
    return next(projects, folder)


def project_at(named: Path | None) -> Path:
    """The project that a command was given, as its folder or its .uproject, else the one around the current folder."""
    if not named:
        return project_around(Path.cwd())
    if not named.exists():
        raise UsageError(f"{named} does not exist.")
    return named.resolve() if named.is_dir() else project_around(named.parent)


def script_location(script: Path) -> tuple[Path, Path, str]:
    """A script file's project, the folder that it is imported from, and its name there."""
    script = script.parent.resolve() / script.name
    project = project_around(script.parent)
    folder = scripts_folder(project) if script.is_relative_to(scripts_folder(project)) else script.parent
    return project, folder, script.relative_to(folder).as_posix()


def plugin_of_packaged_game(project: Path) -> Path | None:
    """If this is the project folder of a game that was packaged with Python. Such a one has no .uproject."""
    if any(project.glob("*.uproject")) or not any(project.glob("Binaries/*/Python/tfue-shipped.json")):
        return None
    roots = (project, project.parent / "Engine")
    return next((each.parents[2] for root in roots for each in root.glob("Plugins/**/Content/Scripts/tfue")), None)


def user_folder() -> Path:
    """Holds environments and the token. Short, because of Windows' path limit. The core has the same rule."""
    if named := os.environ.get("TFUE_HOME"):
        return Path(named)
    return Path(os.environ["LOCALAPPDATA"], "tfue") if sys.platform == "win32" else Path.home() / ".tfue"
