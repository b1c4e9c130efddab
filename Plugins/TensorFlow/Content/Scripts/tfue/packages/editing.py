"""Changes a project's own manifests, so that what a user installs lasts."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tfue.atomic_files import save_bytes
from tfue.locations import scripts_folder
from tfue.packages.files import decode_saved
from tfue.packages.manifests import Manifest, is_json, key_of, logical_lines, modules_of, read_json, read_text
from tfue.packages.requirement import Requirement, canonical_name, from_line
from tfue.packages.sources import MANIFEST, REQUIREMENTS, project_manifests


class Editor:
    """Writes each change at once, and can take them all back."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._originals: dict[Path, bytes | None] = {}

    def requirements(self) -> list[Requirement]:
        return [each for file in project_manifests(self._project) for each in Manifest(file).requirements]

    def add(self, wanted: Requirement) -> None:
        """Replaces what the project said about this package. A bare name leaves its versions alone, as pip would."""
        listed = [each for each in self.requirements() if (each.name, each.marker) == (wanted.name, wanted.marker)]
        if listed and not wanted.versions:
            wanted = listed[0]._replace(extras=wanted.extras or listed[0].extras)
        if listed and all(str(each) == str(wanted) and wanted.hashes in ("", each.hashes) for each in listed):
            return
        self.remove(listed)
        if "@" in wanted.versions or wanted.marker or wanted.hashes:
            self.add_line(f"{wanted}{wanted.hashes}")
        else:
            name = f"{wanted.name}[{wanted.extras}]" if wanted.extras else wanted.name
            with self._json(self._main_manifest()) as content:
                modules_of(content)[name] = wanted.versions or "latest"

    def remove(self, unwanted: list[Requirement]) -> None:
        for file in {each.source for each in unwanted}:
            if is_json(file):
                names = {each.name for each in unwanted}
                with self._json(file) as content:
                    modules = modules_of(content)
                    for key in [key for key in modules if canonical_name(key.partition("[")[0].strip()) in names]:
                        del modules[key]
            else:
                self._remove_lines(file, unwanted)

    def add_line(self, line: str) -> None:
        """For what only requirements.txt can say: an address, a marker, a hash or an index."""
        files = [file for file in project_manifests(self._project) if not is_json(file)]
        lines = read_text(files[0]).splitlines() if files else []
        if line not in lines:
            self._write(files[0] if files else scripts_folder(self._project) / REQUIREMENTS, [*lines, line])

    def set_profile(self, name: str) -> None:
        chosen_in = [file for file in project_manifests(self._project) if Manifest(file).profile]
        for file in chosen_in or [self._main_manifest()]:
            with self._json(file) as content:
                content[key_of(content, "profile")] = name

    def changed(self) -> list[Path]:
        return list(self._originals)

    def undo(self) -> None:
        for file, original in self._originals.items():
            if original is None:
                file.unlink(missing_ok=True)
            else:
                save_bytes(file, original)

    def _main_manifest(self) -> Path:
        return next(filter(is_json, project_manifests(self._project)), self._project / MANIFEST)

    @contextmanager
    def _json(self, file: Path) -> Iterator[dict[str, Any]]:
        text = read_text(file) if file.exists() else ""
        content = read_json(file) if text else {"name": self._project.name, "pythonModules": {}}
        modules = modules_of(content)
        modules.update({name: str(version) for name, version in modules.items()})
        yield content
        self._write(file, json.dumps(content, indent="\t" if "\n\t" in text else 2, ensure_ascii=False).split("\n"))

    def _remove_lines(self, file: Path, unwanted: list[Requirement]) -> None:
        text = read_text(file)
        spans = (span for span, line in logical_lines(text) if line[0] != "-" and from_line(line, file) in unwanted)
        doomed = {number for span in spans for number in span}
        self._write(file, [line for number, line in enumerate(text.splitlines()) if number not in doomed])

    def _write(self, file: Path, lines: list[str]) -> None:
        before = file.read_bytes() if file.exists() else None
        ending = os.linesep if before is None else "\r\n" if "\r\n" in decode_saved(before) else "\n"
        save_bytes(file, "".join(line + ending for line in lines).encode())
        self._originals.setdefault(file, before)
