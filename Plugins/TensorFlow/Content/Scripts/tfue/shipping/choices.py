"""What a packaged game gets: the "packaging" object of the project's upymodule.json, and the command's options."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from tfue.errors import TfueError
from tfue.locations import scripts_folder
from tfue.packages.folders import files_below
from tfue.packages.manifests import Manifest
from tfue.packages.sources import is_our_plugin, plugins_of, project_manifests

MODES = ("bundled", "first-run", "none")


class Choices(NamedTuple):
    mode: str
    python: Path | None  # None for the engine's
    include: list[Path]


def read_choices(project: Path, platform: str, options: dict[str, Any]) -> Choices:
    """`options` has the same keys as the manifest's object, and wins."""
    chosen: dict[str, Any] = {"packages": "bundled" if _has_scripts(project) else "none", "python": {}, "include": []}
    for file in project_manifests(project):
        if (given := Manifest(file).packaging) is not None:
            chosen |= _checked(given, file)
    chosen |= options
    python = {name.lower(): path for name, path in chosen["python"].items()}.get(platform.lower())
    include = [Path(os.path.normpath(project / each)) for each in chosen["include"]]
    for each in include:
        if not each.exists() or project not in each.parents:
            raise TfueError(f'{each} is listed under "include", but is not a file or a folder inside the project.')
    return Choices(chosen["packages"].lower(), project / python if python else None, include)


def _has_scripts(project: Path) -> bool:
    def python_files(owner: Path) -> list[Path]:
        return [file for file in files_below(scripts_folder(owner)) if file.suffix == ".py"]

    # Another plugin's Python may have nothing to do with us.
    in_plugins = (file for each in plugins_of(project) if not is_our_plugin(each) for file in python_files(each))
    return bool(python_files(project)) or any(re.search(rb"getApi|get_api", file.read_bytes()) for file in in_plugins)


def _checked(given: object, file: Path) -> dict[str, Any]:
    chosen = {key.lower(): value for key, value in given.items()} if isinstance(given, dict) else {"": None}
    for key, value in chosen.items():
        if not (
            (key == "packages" and str(value).lower() in MODES)
            or (key == "python" and isinstance(value, dict) and all(isinstance(each, str) for each in value.values()))
            or (key == "include" and isinstance(value, list) and all(isinstance(each, str) for each in value))
        ):
            raise TfueError(
                f'{file}: "packaging" is wrong at {key!r}. It may hold "packages": one of {", ".join(MODES)}; '
                '"python": {"Win64": FOLDER, "Linux": FOLDER}; and "include": [PATH, ...].'
            )
    return chosen
