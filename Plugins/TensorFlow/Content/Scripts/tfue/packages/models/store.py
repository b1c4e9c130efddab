"""The models in the user's folder, which all projects share.

    models/<key>/           one choice of files from one commit of a repository, as plain files
    models/<key>.json       describes it. Written last: without it, the folder is an unfinished download
    models/projects/*.json  for each project, the key that each of its names last worked with

A file that two folders have in common is one file with two hard links.
"""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypedDict

from tfue.atomic_files import save_bytes
from tfue.locations import user_folder
from tfue.packages.folders import is_deleted

UNUSED_SECONDS = 7 * 86400  # A game may still be reading it, or a branch that uses it may be checked out again.
_KEY = "[0-9a-f]" * 12


class File(TypedDict):
    size: int
    identity: str  # equal for equal contents


class Snapshot(NamedTuple):
    repository: str
    commit: str
    patterns: Sequence[str]
    licence: str
    files: dict[str, File]

    @property
    def key(self) -> str:
        return key_of(self.repository, self.commit, self.patterns)

    @property
    def folder(self) -> Path:
        return store_folder() / self.key

    @property
    def size(self) -> int:
        return sum(file["size"] for file in self.files.values())

    def has(self, name: str) -> bool:
        try:
            return (self.folder / name).stat().st_size == self.files[name]["size"]
        except OSError:
            return False

    def mark_complete(self) -> None:
        save_bytes(self.folder.with_suffix(".json"), json.dumps(self._asdict()).encode())


def store_folder() -> Path:
    return user_folder().absolute() / "models"


def key_of(repository: str, commit: str, patterns: Sequence[str]) -> str:
    return _digest([repository.lower(), commit, *patterns])


def _digest(parts: list[str]) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def stored(key: str) -> Snapshot | None:
    """None unless every file is there, at its full size."""
    try:
        snapshot = Snapshot(**json.loads((store_folder() / f"{key}.json").read_bytes()))
        return snapshot if all(map(snapshot.has, snapshot.files)) else None
    except (OSError, ValueError, TypeError, KeyError):
        return None


def stored_files() -> Iterator[tuple[str, Path]]:
    """Each file of each complete snapshot, with its identity."""
    for folder in store_folder().glob(f"{_KEY}/"):
        if snapshot := stored(folder.name):
            yield from ((file["identity"], folder / name) for name, file in snapshot.files.items())


def link_or_copy(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    destination.unlink(missing_ok=True)
    try:
        destination.hardlink_to(source)
    except OSError:  # another drive, or a file system without links
        shutil.copyfile(source, destination)


def project_record(project: Path) -> Path:
    return store_folder() / "projects" / f"{_digest([os.path.normcase(project)])}.json"


def keys_used_by(project: Path) -> dict[str, str]:
    """By model name, in lower case."""
    return _read_record(project_record(project))[1]


def save_keys(project: Path, keys: dict[str, str]) -> None:
    if (earlier := keys_used_by(project)) != keys:
        save_bytes(project_record(project), json.dumps({"project": str(project), "keys": keys}).encode())
        for key in set(earlier.values()) - set(keys.values()):
            with suppress(OSError):
                os.utime(store_folder() / key)  # It is unused from now on.


def _read_record(file: Path) -> tuple[Path, dict[str, str]]:
    try:
        record = json.loads(file.read_bytes())
        return Path(record["project"]), dict(record["keys"])
    except (OSError, ValueError, TypeError, KeyError):
        return Path(), {}


def remove_unused(after_seconds: float = UNUSED_SECONDS) -> int:
    """Removes snapshots and unfinished downloads that no project uses, and says how many."""
    used: set[str] = set()
    for file in store_folder().glob("projects/*.json"):
        project, keys = _read_record(file)
        if is_deleted(project):
            save_keys(project, {})
            file.unlink()
        else:
            used.update(keys.values())
    unused = [folder for folder in store_folder().glob(f"{_KEY}/") if folder.name not in used]
    unused = [folder for folder in unused if not after_seconds or time.time() - folder.stat().st_mtime > after_seconds]
    for folder in unused:
        folder.with_suffix(".json").unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
    return len(unused)
