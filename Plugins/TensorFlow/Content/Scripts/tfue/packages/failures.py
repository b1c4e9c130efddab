"""Remembers why a project's last install failed, for `tfue doctor`."""

import json
from contextlib import suppress
from pathlib import Path

from tfue.atomic_files import save_bytes
from tfue.packages.record import record_file, stamps_of


def remember_failure(project: Path, stamps: dict[str, str], message: str) -> None:
    with suppress(OSError):  # The failure may be a full disk.
        save_bytes(_file(project), json.dumps({"stamps": stamps, "message": message}).encode())


def forget_failure(project: Path) -> None:
    _file(project).unlink(missing_ok=True)


def last_failure(project: Path, files: list[Path]) -> str | None:
    """Its message, unless the files that the install reads have changed since."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        failure = json.loads(_file(project).read_bytes())
        if failure["stamps"] == stamps_of(files):
            return failure["message"]
    return None


def _file(project: Path) -> Path:
    return record_file(project).with_suffix(".failed")
