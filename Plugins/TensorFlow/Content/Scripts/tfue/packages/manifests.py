"""Reads upymodule.json and requirements.txt."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tfue.errors import TfueError
from tfue.packages.files import decode_saved
from tfue.packages.models.declarations import Model, read_models
from tfue.packages.requirement import Requirement, from_entry, from_line
from tfue.packages.sources import project_manifests
from tfue.packages.variables import VARIABLE, expanded, unset_note

MODULES = "pythonModules"
COMMENT = re.compile(r"(?:^|(?<!\s)\s+)#[^\r\n]*")
_LARGEST_FILE = 1 << 20
_INDEX_OPTIONS = {"-i": "index-url", "-f": "find-links"} | {
    f"--{name}": name for name in ("index-url", "extra-index-url", "find-links", "no-index")
}
_OPTION = re.compile(r"(--[\w-]+|-\w)[\s=]*(.*)")
_HAS_ADDRESS = re.compile(r"(?:[^@;]*@\s*)?[a-z][a-z0-9+]*://", re.IGNORECASE)

Drafts = Mapping[Path, str]  # text that is not saved yet, and counts in place of its file's


class Manifest:
    """What one file asks for, with the files that it includes.

    An address keeps its `${NAME}` until it is used, so that the password that it stands for is never saved or shown.
    """

    def __init__(self, file: Path, drafts: Drafts | None = None) -> None:
        self._drafts = drafts or {}
        self.files = [file]
        self.requirements: list[Requirement] = []
        self.places: dict[Requirement, str | range] = {}  # the key, or the lines, that each is written in
        self.index: list[tuple[str, str]] = []  # pip's settings by name, which only requirements.txt can give
        self.variables: list[str] = []  # the environment variables that decide what is asked for
        self.models: list[Model] = []
        self.profile = ""
        self.packaging: object = None  # read by tfue.shipping
        if is_json(file):
            self._read_json(file)
        else:
            self._read_lines(file)

    def _text(self, file: Path) -> str:
        return self._drafts[file] if file in self._drafts else read_text(file)

    def _add(self, requirement: Requirement, place: str | range) -> None:
        self.requirements.append(requirement)
        self.places[requirement] = place

    def _read_json(self, file: Path) -> None:
        content = _parse_json(self._text(file), file)
        self.profile = str(content.get(key_of(content, "profile"), "")).strip().lower()
        self.packaging = content.get(key_of(content, "packaging"))
        with _blaming(str(file)):
            self.models = read_models(content.get(key_of(content, "models"), {}), file)
            for name, version in modules_of(content).items():
                if not isinstance(version, str | float | int) or isinstance(version, bool):
                    raise TfueError(f'the version of {name} must be text, such as "latest" or "1.2".')
                self._add(from_entry(name, str(version), file), name)

    def _read_lines(self, file: Path) -> None:
        for lines, text in logical_lines(self._text(file)):
            with _blaming(f"{file}, line {lines.start + 1}", unset_note(text)):
                if not text.startswith("-"):
                    self.variables += VARIABLE.findall(text)
                    text = text if _HAS_ADDRESS.match(text) else expanded(text).strip()
                if option := _OPTION.fullmatch(text):
                    self._read_option(option[1], option[2].strip("\"'"), file)
                elif text:
                    self._add(from_line(text, file), lines)

    def _read_option(self, option: str, value: str, file: Path) -> None:
        if option in ("-r", "--requirement"):
            self.variables += VARIABLE.findall(value)
            if (included := (file.parent / expanded(value)).resolve()) not in self.files:
                self.files.append(included)
                self._read_lines(included)
        elif option in _INDEX_OPTIONS:
            if _INDEX_OPTIONS[option] == "find-links" and "://" not in expanded(value):
                value = (file.parent / expanded(value)).resolve().as_uri()
            self.index.append((_INDEX_OPTIONS[option], value))
        else:
            raise TfueError(f"{option} is not supported. These are: -r, {', '.join(_INDEX_OPTIONS)}.")


def own_manifests(project: Path, drafts: Drafts) -> list[Manifest]:
    """The project's, and those that saving the drafts would add."""
    new = [file for file in drafts if not file.exists()]
    return [Manifest(file, drafts) for file in (*project_manifests(project), *new)]


def key_of(content: dict[str, Any], name: str) -> str:
    """The key as this file spells it: letter case does not count."""
    return next((key for key in content if key.lower() == name.lower()), name)


def modules_of(content: dict[str, Any]) -> dict[str, Any]:
    """Only a manifest that makes some other choice may leave them out: otherwise the key is probably misspelt."""
    if {key.lower() for key in content} & {"profile", "packaging", "models"}:
        content.setdefault(key_of(content, MODULES), {})
    modules = content.get(key_of(content, MODULES))
    if not isinstance(modules, dict):
        raise TfueError(f'it must hold an object such as "{MODULES}": {{"pillow": "latest"}}.')
    return modules


def is_json(file: Path) -> bool:
    return file.suffix.lower() == ".json"


def logical_lines(text: str) -> Iterator[tuple[range, str]]:
    """The statements of a requirements file without comments, each with the lines that it spans."""
    start, parts = 0, []
    for number, line in enumerate([*text.splitlines(), ""]):
        line = COMMENT.sub("", line)
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            if statement := "".join(parts).strip():
                yield range(start, number + 1), statement
            start, parts = number + 1, []


def read_text(file: Path) -> str:
    try:
        if file.stat().st_size > _LARGEST_FILE:
            raise TfueError(f"{file} is larger than 1 MB, which no list of packages is.")
        return decode_saved(file.read_bytes())
    except UnicodeDecodeError:
        raise TfueError(f"{file} is not UTF-8 text. Save it with the encoding UTF-8.") from None
    except OSError as error:
        raise TfueError(f"Cannot read {file}: {error.strerror}.") from None


class _Decimal(float):
    """Remembers its spelling: as a version, 1.10 is not 1.1."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text


def read_json(file: Path) -> dict[str, Any]:
    return _parse_json(read_text(file), file)


def _parse_json(text: str, file: Path) -> dict[str, Any]:
    try:
        with _blaming(str(file)):
            content = json.loads(text, parse_float=_Decimal, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        line = min(error.lineno, len(text.rstrip().splitlines()) or 1)
        raise TfueError(f"{file}, line {line}: this is not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise TfueError(f"{file}: a value is nested too deeply, or too long.") from None
    if not isinstance(content, dict):
        raise TfueError(f"{file} must hold a JSON object.")
    return content


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for key, value in pairs:
        if content.setdefault(key, value) != value:
            raise TfueError(f'"{key}" is given twice, with different values. Keep one.')
    return content


@contextmanager
def _blaming(place: str, note: str = "") -> Iterator[None]:
    try:
        yield
    except TfueError as error:
        raise TfueError(f"{place}: {error}{note}") from None
