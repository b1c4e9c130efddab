"""What the last sync of a project found, so that the next can tell at once that nothing has changed.

Runs before every play, so it imports little. A record is only a cache: one that cannot be read counts as none.
"""

import json
import os
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import tfue
from tfue.locations import user_folder
from tfue.packages.environments import Environment, base_interpreter, environments_folder
from tfue.packages.sources import plugin_manifests, project_manifests


class Record(NamedTuple):
    project: str
    base: str
    environment_name: str
    profile: str
    libpython: str
    stamps: dict[str, str]  # of each file that the sync read
    release: str = tfue.__version__
    variables: Sequence[str] = ()  # the environment variables that the manifests' requirements name
    variables_checksum: int = 0
    models_checksum: int = 0

    @property
    def environment(self) -> Environment:
        return Environment(environments_folder() / self.environment_name)

    def is_current(self) -> bool:
        project = Path(self.project)
        files = [*plugin_manifests(project), *project_manifests(project), *map(Path, self.stamps)]
        now = (tfue.__version__, stamps_of(files), checksum_of(self.variables))
        return now == (self.release, self.stamps, self.variables_checksum)


def checksum_of(variables: Iterable[str]) -> int:
    return zlib.crc32("".join(ascii(os.environ.get(name)) for name in variables).encode())


def stamps_of(files: Iterable[Path]) -> dict[str, str]:
    return {str(file): _stamp(file) for file in files}


def _stamp(file: Path) -> str:
    try:
        status = file.stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def record_file(project: Path) -> Path:
    """One for each base interpreter, so that an editor and a terminal do not undo each other's work."""
    name = zlib.crc32(ascii([str(project), base_interpreter()]).encode())
    return user_folder() / "projects" / f"{name:08x}.json"


def read_record(file: Path) -> Record | None:
    try:
        return Record(**json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def all_records() -> dict[Path, Record]:
    files = sorted((user_folder() / "projects").glob("*.json"))
    return {file: record for file in files if (record := read_record(file))}


def last_working(project: Path) -> Record | None:
    """The project's record, if its environment can still be used."""
    record = read_record(record_file(project))
    is_ours = record and (record.project, record.base) == (str(project), base_interpreter())
    return record if record and is_ours and record.environment.is_ready() else None
