"""upymodule.lock: the versions that the manifests resolved to on each target, and the commit of each model.

The format is in docs/reference/packages.md.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict

from tfue.atomic_files import save_bytes
from tfue.errors import TfueError
from tfue.packages.manifests import read_json
from tfue.packages.record import record_file
from tfue.packages.report import Report
from tfue.packages.requirement import as_pins, is_pin
from tfue.packages.sources import project_manifests
from tfue.packages.target import Target
from tfue.packages.tested import known_good_versions

LOCK = "upymodule.lock"
_FORMAT = 1


class _Resolution(TypedDict):
    requirements: str  # a digest of the lines that were resolved; empty if some package came from an address
    packages: dict[str, str]


def lock_file(project: Path) -> Path:
    """A folder that merely holds a script gets no file of ours."""
    is_project = (project / LOCK).exists() or project_manifests(project) or any(project.glob("*.uproject"))
    return project / LOCK if is_project else record_file(project).with_suffix(".lock")


class Lock:
    def __init__(self, file: Path) -> None:
        self.file = file
        self._targets, self.commits = _read(file) if file.exists() else ({}, {})

    def pins(self, target: Target, lines: list[str]) -> list[str] | None:
        """The locked `name==version` lines, or None if these requirements are not the ones that were resolved."""
        resolution = self._targets.get(str(target))
        return as_pins(resolution["packages"]) if resolution and resolution["requirements"] == _digest(lines) else None

    def preferences(self, target: Target, lines: list[str]) -> list[str]:
        """Versions to keep where possible.

        First a teammate's for the same requirements, then this target's earlier ones, and last the tested ones.
        """
        digest = _digest(lines)

        def weight(name: str) -> tuple[bool, bool]:
            return self._targets[name]["requirements"] == digest, name == str(target)

        versions = known_good_versions(target)
        for name in sorted(self._targets, key=weight):  # Each overrules those before it.
            versions |= self._targets[name]["packages"]
        return as_pins(versions)

    def save(self, target: Target, lines: list[str], resolved: list[str]) -> None:
        packages = dict(line.split("==") for line in resolved if " @ " not in line)
        resolution = _Resolution(
            requirements=_digest(lines) if len(packages) == len(resolved) else "", packages=packages
        )
        if self._targets.get(str(target)) != resolution:
            self._targets[str(target)] = resolution
            self._write()

    def save_commits(self, commits: dict[str, str]) -> None:
        """By each model's source."""
        if commits != self.commits:
            self.commits = commits
            self._write()

    @contextmanager
    def warning_if_unwritable(self, report: Report) -> Iterator[None]:
        """Around a save. A read-only lock, as in a Perforce workspace, must not stop a play."""
        try:
            yield
        except OSError as error:
            report.warning(f"{self.file} is out of date, and cannot be written: {error.strerror}.")

    def _write(self) -> None:
        content = {"format": _FORMAT, "targets": dict(sorted(self._targets.items()))}
        if self.commits:
            content["models"] = dict(sorted(self.commits.items()))
        save_bytes(self.file, f"{json.dumps(content, indent=2)}\n".encode())


def _digest(lines: list[str]) -> str:
    return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()[:16]


def _read(file: Path) -> tuple[dict[str, _Resolution], dict[str, str]]:
    remedy = "Restore it from version control, or delete it to resolve afresh."
    try:
        content = read_json(file)
    except TfueError as error:
        raise TfueError(f"{error} {remedy}") from None
    if isinstance(content.get("format"), int) and content["format"] > _FORMAT:
        raise TfueError(f"{file} was written by a newer release of the plugin. Update the plugin.")
    try:
        for each in content["targets"].values():
            if not isinstance(each["requirements"], str) or not all(is_pin(*pin) for pin in each["packages"].items()):
                raise TypeError
        if not all(re.fullmatch("[0-9a-f]{40,64}", commit) for commit in content.get("models", {}).values()):
            raise TypeError
    except (AttributeError, KeyError, TypeError):
        raise TfueError(f"{file} is damaged. {remedy}") from None
    return content["targets"], content.get("models", {})
