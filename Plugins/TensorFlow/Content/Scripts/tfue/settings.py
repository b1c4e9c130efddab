"""Reads YAML that people write. A reader turns one value into its type, or says what is wrong and where."""

import difflib
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

import yaml

from tfue.errors import TfueError

T = TypeVar("T")
Reader = Callable[[Any, str], T]  # of a value and its dotted key

MAX_FILE_BYTES = 1 << 18
_WINDOWS_PATH_HINT = "Put a Windows path in single quotes, or write it with /: in double quotes, \\ starts an escape."


class SettingError(TfueError):
    pass


class _Loader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """A key is given once, and is a name even where YAML would read `on` or `no` as true or false."""
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise SettingError(f"line {key.start_mark.line + 1}: `{key.value}` is given twice.")
                seen.add(key.value)
                if key.value != "<<":
                    key.tag = self.DEFAULT_SCALAR_TAG
        return node


# YAML 1.1 reads 010 as 8, 1:30 as 90 and 3e-4 as text. Here a number stays text until a reader wants one.
for _tag in ("int", "float", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda loader, node: node.value)


def read_file(file: Path, reader: Reader[T]) -> T:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise SettingError(f"it is larger than {MAX_FILE_BYTES >> 10} KB. Is it the right file?")
        return reader(yaml.load(file.read_bytes(), _Loader), "")
    except OSError as error:
        raise TfueError(f"Cannot read {file}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        hint = f" {_WINDOWS_PATH_HINT}" if "double-quoted" in str(error.context) else ""
        if "\xa0".encode() in file.read_bytes():
            hint += " The file holds a no-break space, as text from a web page may. Type a plain one there."
        raise TfueError(f"{file}: {line}this is not YAML: {error.problem}.{hint}") from None
    except yaml.YAMLError:
        raise TfueError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise TfueError(f"{file} is nested too deeply.") from None
    except SettingError as error:
        raise TfueError(f"{file}: {error}") from None


def wrong(value: Any, key: str, wanted: str) -> SettingError:
    found = {dict: "a section", list: "a list", type(None): "empty"}.get(type(value)) or repr(value)
    return SettingError(f"{f'`{key}`' if key else 'the file'} must be {wanted}, but is {found}.")


def suggestion(word: str, known: Iterable[str]) -> str:
    known = list(known)
    close = difflib.get_close_matches(word.lower(), known, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Choose from: {', '.join(known)}."


def as_number(value: Any) -> float | None:
    try:
        parsed = float(value) if isinstance(value, str) else math.nan
    except ValueError:
        return None
    return parsed if math.isfinite(parsed) else None


def number(low: float = -math.inf, high: float = math.inf) -> Reader[float]:
    def read(value: Any, key: str) -> float:
        parsed = as_number(value)
        if parsed is None or not low <= parsed <= high:
            if high < math.inf:
                raise wrong(value, key, f"a number from {low} to {high}")
            raise wrong(value, key, f"a number of at least {low}" if low > -math.inf else "a number")
        return parsed

    return read


def whole(low: int, high: int = 10**15) -> Reader[int]:
    def read(value: Any, key: str) -> int:
        parsed = as_number(value)
        if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", str(value)):
            meant = value.replace(".", "_")
            raise SettingError(
                f"`{key}` is {value}, in which a point may mark thousands or a fraction. "
                f"Write {meant}, or {value.partition('.')[0]}."
            )
        if parsed is None or not parsed.is_integer() or not low <= parsed <= high:
            limits = f"from {low} to {high}" if high < 10**15 else f"of at least {low}"
            raise wrong(value, key, f"a whole number {limits}")
        return int(parsed)

    return read


def flag(value: Any, key: str) -> bool:
    if not isinstance(value, bool):
        raise wrong(value, key, "true or false")
    return value


def text(value: Any, key: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise wrong(value, key, "text")
    # Spaces of any kind are fine; these are what \n, \t, \P and the like turn into.
    if re.search(r"[\x00-\x1f\x85\u2028\u2029]", value):
        raise SettingError(f"`{key}` holds a control character: {value!r}. {_WINDOWS_PATH_HINT}")
    return value.strip()


def choice(*known: str) -> Reader[str]:
    def read(value: Any, key: str) -> str:
        word = text(value, key).lower()
        if word not in known:
            raise SettingError(f"`{key}` cannot be {value!r}. {suggestion(word, known)}")
        return word

    return read


def local_path(written: str, key: str) -> Path:
    """A path with either kind of slash. Another system's drive is an error, not an oddly named folder."""
    if os.name != "nt" and PureWindowsPath(written).drive and not written.startswith("/"):
        raise SettingError(f"`{key}` is the Windows path {written}, and this is not Windows. Name a path here.")
    return Path(os.path.expanduser(written.replace("\\", "/")))  # noqa: PTH111 (the other raises for ~nobody)


def optional(reader: Reader[T]) -> Reader[T | None]:
    return lambda value, key: None if value is None else reader(value, key)


def list_of(reader: Reader[T]) -> Reader[list[T]]:
    def read(value: Any, key: str) -> list[T]:
        if not isinstance(value, list):
            raise wrong(value, key, "a list, such as [64, 64]")
        return [reader(each, f"{key}[{index}]") for index, each in enumerate(value)]

    return read


def _entries(value: Any, key: str) -> list[tuple[str, Any, str]]:
    if not isinstance(value, dict | None):
        raise wrong(value, key, "a section of `key: value` lines")
    return [(str(name), each, f"{key}.{name}".lstrip(".")) for name, each in (value or {}).items()]


def named(reader: Reader[T]) -> Reader[dict[str, T]]:
    """A section whose keys the user chooses."""
    return lambda value, key: {name: reader(each, path) for name, each, path in _entries(value, key)}


class Section:
    """A section with known keys. Gives those that are present."""

    def __init__(self, readers: Mapping[str, Reader[Any]], required: Iterable[str] = ()) -> None:
        self.readers = readers
        self.required = required

    def __call__(self, value: Any, key: str) -> dict[str, Any]:
        values = {}
        for name, each, path in _entries(value, key):
            if name not in self.readers:
                homes = [inner for inner in self.keys(key) if inner.endswith(f".{name}")]
                advice = f"Did you mean `{homes[0]}`?" if homes else suggestion(name, self.readers)
                raise SettingError(f"`{path}` is not a known key. {advice}")
            values[name] = self.readers[name](each, path)
        for name in self.required:
            if name not in values:
                raise SettingError(f"`{f'{key}.{name}'.lstrip('.')}` is missing.")
        return values

    def keys(self, prefix: str = "") -> list[str]:
        """Every dotted key below this section, the shallowest first."""
        paths = {f"{prefix}.{name}".lstrip("."): reader for name, reader in self.readers.items()}
        inner = [key for path, reader in paths.items() if isinstance(reader, Section) for key in reader.keys(path)]
        return [*paths, *inner]
