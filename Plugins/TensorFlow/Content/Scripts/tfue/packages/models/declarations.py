"""The "models" object of upymodule.json."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from tfue.errors import TfueError

_NAME = re.compile(r"\w[\w .-]{0,63}")
_HUB_SOURCE = re.compile(r"hf:\s*((?:\w[\w.-]*/)?\w[\w.-]*)(?:@(\w[\w./-]*))?", re.IGNORECASE | re.ASCII)
_HAS_SCHEME = re.compile(r"[A-Za-z][\w+]+:")  # One letter is a drive.
_SOURCES = 'Write "hf:OWNER/NAME", "hf:OWNER/NAME@REVISION", or the path of a folder.'
_KEYS = ("source", "revision", "files", "license")


class Model(NamedTuple):
    name: str
    manifest: Path
    repository: str = ""  # on the Hugging Face Hub
    revision: str = ""  # a branch, a tag or a commit; empty for the main branch
    folder: Path | None = None  # in place of a repository
    patterns: tuple[str, ...] = ()  # none means every file
    licence: str = ""  # if the manifest states it

    @property
    def source(self) -> str:
        return str(self.folder or f"hf:{self.repository}" + (f"@{self.revision}" if self.revision else ""))

    def __str__(self) -> str:
        return f'"{self.name}" ({self.source})'


def read_models(given: object, manifest: Path) -> list[Model]:
    if not isinstance(given, dict):
        raise TfueError('"models" must hold an object such as {"ears": "hf:openai/whisper-tiny"}.')
    models = []
    for name, entry in given.items():
        try:
            models.append(_read_model(name, entry, manifest))
        except TfueError as error:
            raise TfueError(f'the model "{name[:80]}" is wrong: {error}') from None
    return models


def _read_model(name: str, entry: object, manifest: Path) -> Model:
    if not _NAME.fullmatch(name):
        raise TfueError("a name has up to 64 letters, digits, spaces, dots and dashes.")
    fields = entry if isinstance(entry, dict) else {"source": entry}
    fields = {key.lower().replace("licence", "license"): value for key, value in fields.items()}
    if unknown := [key for key in fields if key not in _KEYS]:
        raise TfueError(f'"{unknown[0]}" means nothing here. The keys are: {", ".join(_KEYS)}.')
    source, revision, licence = (fields.get(key, "") for key in ("source", "revision", "license"))
    if not (isinstance(source, str) and (source := source.strip()) and source.isprintable()):
        raise TfueError(f"it has no source. {_SOURCES}")
    if not isinstance(revision, str) or not isinstance(licence, str):
        raise TfueError('"revision" and "license" must be text.')
    model = Model(name, manifest, patterns=_read_patterns(fields), licence=licence)
    source += f"@{revision}" if revision else ""
    if on_hub := _HUB_SOURCE.fullmatch(source):
        return model._replace(repository=on_hub[1], revision=on_hub[2] or "")
    if revision or _HAS_SCHEME.match(source):
        raise TfueError(f"its source is not understood. {_SOURCES}")
    return model._replace(folder=Path(os.path.normpath(manifest.parent / source.replace("\\", "/"))))


def _read_patterns(fields: dict[str, object]) -> tuple[str, ...]:
    if "files" not in fields:
        return ()
    patterns = [fields["files"]] if isinstance(fields["files"], str) else fields["files"]
    if not (patterns and isinstance(patterns, list) and all(isinstance(each, str) and each for each in patterns)):
        raise TfueError('"files" must be a list such as ["config.json", "onnx/*"].')
    return tuple(sorted({each.replace("\\", "/").removeprefix("./") for each in patterns}))


def merged(*groups: Sequence[Model]) -> dict[str, Model]:
    """By name in lower case. A later group overrules an earlier one, and within a group a name has one meaning."""
    models: dict[str, Model] = {}
    for group in reversed(groups):
        overruled = set(models)
        for model in (each for each in group if each.name.lower() not in overruled):
            first = models.setdefault(model.name.lower(), model)
            if (first.source, first.patterns) != (model.source, model.patterns):
                raise TfueError(f"{first.manifest} declares {first}, and {model.manifest} declares {model}. Keep one.")
    return models


def select_files(names: Sequence[str], patterns: Sequence[str]) -> list[str]:
    """Those that the patterns ask for, and the licence texts, which have to travel with a model."""
    names = sorted(name for name in names if not name.startswith(".") and "/." not in name)
    chosen = set()
    for pattern in patterns or ["*"]:
        matches = [name for name in names if fnmatchcase(name, pattern) or name.startswith(f"{pattern.rstrip('/')}/")]
        if not matches:
            some = ", ".join(names[:20]) + (f" and {len(names) - 20} more" if names[20:] else "")
            raise TfueError(f'No file matches "{pattern}". It has: {some}.' if names else "It has no files.")
        chosen.update(matches)
    return [name for name in names if name in chosen or is_licence_text(name)]


def is_licence_text(name: str) -> bool:
    return "/" not in name and name.upper().startswith(("LICENSE", "LICENCE", "NOTICE", "COPYING"))
