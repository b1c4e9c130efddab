"""Finds a project's manifests. Runs before every play, so it imports little."""

from collections.abc import Iterator
from pathlib import Path

from tfue.locations import plugin_folder, scripts_folder

MANIFEST = "upymodule.json"
REQUIREMENTS = "requirements.txt"
_PLUGIN_DEPTH = 4  # plugins may be grouped in folders below Plugins


def plugins_of(project: Path) -> list[Path]:
    """The folders of a project's own plugins."""
    return list(_plugins_below(project / "Plugins", _PLUGIN_DEPTH))


def _plugins_below(folder: Path, depth: int) -> Iterator[Path]:
    if not depth:
        return
    for child in sorted(folder.glob("*/")):
        if (child / "Content").is_dir() or any(child.glob("*.uplugin")):
            yield child
        else:
            yield from _plugins_below(child, depth - 1)


def is_our_plugin(folder: Path) -> bool:
    return (scripts_folder(folder) / "tfue").is_dir()


def plugin_manifests(project: Path) -> list[Path]:
    """This plugin's manifest first. It is the project's copy if there is one, since that is what the editor runs."""
    plugins = plugins_of(project)
    ours = next(filter(is_our_plugin, plugins), plugin_folder())
    others = (file for each in plugins if each != ours for file in _named(scripts_folder(each), MANIFEST))
    return [scripts_folder(ours) / MANIFEST, *others]


def project_manifests(project: Path) -> list[Path]:
    scripts = scripts_folder(project)
    return [*_named(project, MANIFEST), *_named(scripts, MANIFEST), *_named(scripts, REQUIREMENTS)]


def _named(folder: Path, name: str) -> list[Path]:
    """Ignores letter case, so that a project made on Windows means the same on Linux."""
    return sorted(file for file in folder.iterdir() if file.name.lower() == name) if folder.is_dir() else []
