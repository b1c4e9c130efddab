"""Finds a model's folder on this machine, without fetching anything."""

import json
import os
import sys
from pathlib import Path

from tfue.errors import TfueError
from tfue.packages.environments import SHIPPED
from tfue.packages.lock import Lock, lock_file
from tfue.packages.models.declarations import Model
from tfue.packages.models.store import Snapshot, key_of, keys_used_by, stored

MODELS = "Models"  # beside a packaged game's Python


def shipped_models() -> dict[str, Path]:
    """In a packaged game: the folders, by name in lower case."""
    index = Path(sys.base_prefix).parent / MODELS / SHIPPED
    if not index.exists():
        return {}
    models = json.loads(index.read_bytes())["models"]
    return {name: Path(os.path.normpath(index.parent / each["folder"])) for name, each in models.items()}


def local_folder(model: Model) -> Path:
    if not (model.folder and model.folder.is_dir()):
        raise TfueError(
            f'The model "{model.name}" in {model.manifest} is missing: {model.folder} is no folder. '
            'A path counts from the manifest, and a model on the Hugging Face Hub is written "hf:OWNER/NAME".'
        )
    return model.folder


def locked_snapshot(model: Model, commits: dict[str, str]) -> Snapshot | None:
    return stored(key_of(model.repository, commits.get(model.source, model.revision), model.patterns))


def last_working(model: Model, project: Path) -> Snapshot | None:
    """What that name last stood for in the project, whatever the manifest says now."""
    return stored(keys_used_by(project).get(model.name.lower(), ""))


def is_ready(model: Model, project: Path) -> bool:
    """Whether the project has the very files that its manifest and its lock ask for."""
    if model.folder:
        return model.folder.is_dir()
    working = last_working(model, project)
    return working is not None and working == locked_snapshot(model, Lock(lock_file(project)).commits)
