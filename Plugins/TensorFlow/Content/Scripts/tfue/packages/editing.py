"""Changes a project's own manifests, so that what a user installs lasts. All else in them stays byte for byte."""

import json
import os
import re
from contextlib import ExitStack
from pathlib import Path

from tfue.atomic_files import saving
from tfue.errors import TfueError
from tfue.locations import scripts_folder
from tfue.packages import json_text
from tfue.packages.files import encoded_like
from tfue.packages.json_text import Member, members_of
from tfue.packages.manifests import COMMENT, MODULES, Manifest, is_json, logical_lines, own_manifests, read_text
from tfue.packages.origins import local_path
from tfue.packages.requirement import Requirement
from tfue.packages.sources import MANIFEST, REQUIREMENTS

_WHEEL_OR_FOLDER = re.compile(
    r"(?P<indent>\s*)[\w.-]+ @ (?P<wheel>file:\S+\.whl)(?!\S)|(?P<option>--find-links )(?P<folder>file:\S+)"
)


class Editor:
    """Keeps its changes in `drafts` until `save`, so an install that fails or is killed leaves no edit behind."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._originals: dict[Path, bytes | None] = {}
        self.drafts: dict[Path, str] = {}

    def requirements(self) -> list[Requirement]:
        return [each for manifest in self._manifests() for each in manifest.requirements]

    def add(self, wanted: Requirement) -> None:
        """Replaces what the project said about this package. As with pip, a bare name keeps its versions."""
        listed = [each for each in self.requirements() if (each.name, each.marker) == (wanted.name, wanted.marker)]
        if wanted.versions and not wanted.marker and not listed:  # They replace the lines for single platforms.
            marked = [each for each in self.requirements() if each.name == wanted.name and each.marker]
            listed = marked[:1]
            self.remove(marked[1:])
        if listed:
            extras = [extra for each in (*listed, wanted) for extra in each.extras.split(",") if extra]
            wanted = (wanted if wanted.versions else listed[0])._replace(extras=",".join(dict.fromkeys(extras)))
        fits_json = "@" not in wanted.versions and not wanted.hashes
        movable = [each for each in listed if is_json(each.source) and not fits_json]
        self.remove(movable)
        if staying := [each for each in listed if each not in movable]:
            for each in staying:
                if str(each) != str(wanted) or wanted.hashes not in ("", each.hashes):
                    self._change(each, wanted)
        elif fits_json and not wanted.marker and all(each.name != wanted.name for each in self.requirements()):
            self._add_entry(wanted)
        else:
            self.add_line(f"{wanted}{wanted.hashes}")

    def remove(self, unwanted: list[Requirement]) -> None:
        for each in unwanted:
            self._change(each, None)

    def add_line(self, line: str) -> None:
        """For what only requirements.txt can say: an address, a marker, a hash or an index."""
        files = [each.files[0] for each in self._manifests() if not is_json(each.files[0])]
        file = files[0] if files else scripts_folder(self._project) / REQUIREMENTS
        text, line = self._text(file, ""), self._with_relative_path(line, file)
        if line not in (statement for _, statement in logical_lines(text)):
            newline = next((each for each in ("\r\n", "\n") if each in text), os.linesep)
            if text and not text.endswith("\n"):
                text += newline
            self.drafts[file] = text + line + newline

    def set_profile(self, name: str) -> None:
        for file in [each.files[0] for each in self._manifests() if each.profile] or [self._main_manifest()]:
            text = self._json_text(file)
            if not (member := _top_member(text, "profile")):
                self.drafts[file] = json_text.with_added(text, text.index("{"), "profile", name)
            elif Manifest(file, self.drafts).profile != name:
                self.drafts[file] = json_text.with_replaced(text, member, member.key, name)

    def save(self) -> None:
        with ExitStack() as saves:  # All are written before the first is replaced.
            for file, text in self.drafts.items():
                if _bytes_of(file) != self._originals[file]:
                    raise TfueError(f"{file} was edited meanwhile, so it is left as it is. Run the command again.")
                saves.enter_context(saving(file)).write_bytes(encoded_like(self._originals[file], text))

    def _with_relative_path(self, line: str, file: Path) -> str:
        """For a wheel or a wheel folder inside the project, which a teammate has in another place."""
        found = _WHEEL_OR_FOLDER.match(line)
        path = found and local_path(found["wheel"] or found["folder"])
        if not found or not path or not path.is_relative_to(self._project):
            return line
        relative = Path(os.path.relpath(path, file.parent)).as_posix()
        if re.search(r"[\s#;@]|^-", relative):  # It would be read as something else.
            return line
        return f"{found['option'] or found['indent']}{relative}{line[found.end() :]}"

    def _manifests(self) -> list[Manifest]:
        return own_manifests(self._project, self.drafts)

    def _main_manifest(self) -> Path:
        return next((each.files[0] for each in self._manifests() if is_json(each.files[0])), self._project / MANIFEST)

    def _text(self, file: Path, if_absent: str) -> str:
        if file not in self.drafts:
            self._originals[file] = _bytes_of(file)
            return read_text(file) if file.exists() else if_absent
        return self.drafts[file]

    def _json_text(self, file: Path) -> str:
        empty = json.dumps({"name": self._project.name, MODULES: {}}, indent=2, ensure_ascii=False)
        return self._text(file, f"{empty}\n".replace("\n", os.linesep))

    def _add_entry(self, wanted: Requirement) -> None:
        file = self._main_manifest()
        text = self._json_text(file)
        if not _top_member(text, MODULES):
            text = json_text.with_added(text, text.index("{"), MODULES, {})
        self.drafts[file] = json_text.with_added(text, _modules_brace(text), *_entry(wanted, wanted.name))

    def _change(self, old: Requirement, new: Requirement | None) -> None:
        """In its own place, under the user's spelling of its name. None removes it."""
        file, text = old.source, self._text(old.source, "")
        if (place := Manifest(file, self.drafts).places.get(old)) is None:
            return  # A file that is included twice lists it twice.
        if isinstance(place, str):
            brace = _modules_brace(text)
            member = next(each for each in members_of(text, brace) if each.key == place)
            if new:
                self.drafts[file] = json_text.with_replaced(text, member, *_entry(new, place.partition("[")[0]))
            else:
                self.drafts[file] = json_text.without(text, brace, member)
        else:
            lines = text.splitlines(keepends=True)
            span = slice(place.start, place.stop)
            lines[span] = [self._with_relative_path(_restated(lines[span], new), file)] if new else []
            self.drafts[file] = "".join(lines)


def _restated(lines: list[str], new: Requirement) -> str:
    """One line in place of a statement's, with its indentation, comments and line ending."""
    start = re.match(r"(\s*)(?:([\w.-]+)(?![\w./\\:-]))?", lines[0])
    assert start
    spelt = start[2] if start[2] and not start[2].lower().endswith(".whl") else new.name
    comments = "".join(comment[0] for line in lines if (comment := COMMENT.search(line)))
    ending = lines[-1][len(lines[-1].rstrip("\r\n")) :]
    return f"{start[1]}{new._replace(name=spelt)}{new.hashes}{comments}{ending}"


def _entry(wanted: Requirement, name: str) -> tuple[str, str]:
    version = (wanted.versions or "latest") + (f"; {wanted.marker}" if wanted.marker else "")
    return f"{name}[{wanted.extras}]" if wanted.extras else name, version


def _top_member(text: str, key: str) -> Member | None:
    return next((each for each in members_of(text, text.index("{")) if each.key.lower() == key.lower()), None)


def _modules_brace(text: str) -> int:
    modules = _top_member(text, MODULES)
    assert modules
    return modules.value_start


def _bytes_of(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None
