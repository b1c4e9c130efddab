"""One wanted package. Parsing is strict, because what passes here is written into the installer's input."""

import re
from pathlib import Path
from typing import NamedTuple

from tfue.errors import TfueError

# These builds of TensorFlow overwrite each other's files.
TENSORFLOW_ALIASES = ("tensorflow-cpu", "tensorflow-gpu")

_WORD = r"[a-z0-9](?:[a-z0-9._-]*[a-z0-9])?"
_NAME = re.compile(rf"({_WORD}) *(?:\[ *({_WORD}(?: *, *{_WORD})*) *\])?", re.IGNORECASE | re.ASCII)
_VERSION = re.compile(
    r"v?(?P<release>(?:\d+!)?\d+(?:\.\d+)*)"
    r"(?:(?P<wildcard>\.\*)|"
    r"(?:[-_.]?(?P<stage>alpha|a|beta|b|preview|pre|rc|c)[-_.]?(?P<number>\d*))?"
    r"(?P<rest>(?:-\d+|[-_.]?(?:post|rev|r)[-_.]?\d*)?(?:[-_.]?dev[-_.]?\d*)?(?:\+[a-z0-9]+(?:[-_.][a-z0-9]+)*)?))",
    re.ASCII,
)
_STAGES = {"alpha": "a", "beta": "b", "preview": "rc", "pre": "rc", "c": "rc"}
_CLAUSE = re.compile(r"(===|==|~=|!=|<=|>=|<|>)?\s*(.*)", re.DOTALL)
_MARKER = re.compile(r"(?:[\w .()<>=!~]|'[\w .+*-]*'|\"[\w .+*-]*\")+", re.ASCII)
_ADDRESS = re.compile(r"[a-z][a-z0-9+]*://\S+", re.IGNORECASE)
_NAME_AT = re.compile(r"[^/\\@]*@")  # A path or an address has a slash before any @.
_HASH = re.compile(r"sha(?:256|384|512):[0-9a-f]+", re.IGNORECASE)
_LONGEST = 2000


class Requirement(NamedTuple):
    name: str  # as canonical_name gives it
    source: Path  # the file that asks for it
    extras: str = ""
    versions: str = ""  # a PEP 440 specifier, or " @ ADDRESS"
    marker: str = ""
    hashes: str = ""  # as pip's options, each after a space

    def __str__(self) -> str:
        extras = f"[{self.extras}]" if self.extras else ""
        return f"{self.name}{extras}{self.versions}" + (f" ; {self.marker}" if self.marker else "")


def canonical_name(name: str) -> str:
    name = re.sub(r"[-_.]+", "-", name).lower()
    return "tensorflow" if name in TENSORFLOW_ALIASES else name


def name_in(line: str) -> str:
    """Of a resolved line: `name==version` or `name @ address`."""
    return re.split("[= ]", line)[0]


def as_pins(versions: dict[str, str]) -> list[str]:
    """Versions by package name, as `name==version` lines."""
    return sorted(f"{name}=={version}" for name, version in versions.items())


def is_pin(name: str, version: str) -> bool:
    return bool(re.fullmatch(_WORD, name) and _VERSION.fullmatch(version))


def combined(wanted: list[Requirement]) -> list[Requirement]:
    """One for each package and marker, which asks for all that they did. Those with a marker come last."""
    found: dict[tuple[str, str], Requirement] = {}
    for each in wanted:
        first = found.setdefault((each.name, each.marker), each)
        if first is each:
            continue
        versions = [part for part in dict.fromkeys((first.versions, each.versions)) if part]
        if len(versions) > 1 and "@" in "".join(versions):
            raise TfueError(f"{first} and {each} cannot both be installed. Name only one.")
        extras = ",".join(filter(None, (first.extras, each.extras)))
        found[each.name, each.marker] = first._replace(
            versions=",".join(versions), extras=extras, hashes=first.hashes + each.hashes
        )
    return sorted(found.values(), key=lambda each: bool(each.marker))


def from_entry(name: str, version: str, source: Path) -> Requirement:
    """An entry of upymodule.json, where a bare version is a minimum."""
    named = _NAME.fullmatch(name.strip()) if len(name) <= _LONGEST else None
    if not named:
        raise TfueError(f'{name[:80]!r} is no package name. Write the name that pip knows, as in "pillow": "latest".')
    version, _, marker = version.partition(";")
    versions = "" if version.strip().lower() in ("", "*", "latest") else _specifier(version, bare=">=")
    if versions is None:
        advice = f'"{version}": "latest" if that is the package to install, or ' if _NAME.fullmatch(version) else ""
        raise TfueError(
            f'{version[:80]!r} is no version of {name}. Write {advice}"latest" for any version, '
            'a minimum such as "1.2", or a specifier such as "==1.2.*".'
        )
    return _requirement(named, versions, marker, source)


def from_line(line: str, source: Path) -> Requirement:
    """A requirement as pip takes it: `name[extras] specifier ; marker`, `name @ address`, or a wheel's path."""
    line, *hashes = re.split(r"\s--hash\b", line)
    hashes = [each.strip("= \t") for each in hashes]
    if wrong := [each for each in hashes if not _HASH.fullmatch(each)]:
        raise TfueError(f"{wrong[0][:80]!r} is no hash. One looks like: --hash=sha256:9f2c...")
    return _without_hashes(line.strip(), source)._replace(hashes="".join(f" --hash={each.lower()}" for each in hashes))


def _without_hashes(line: str, source: Path) -> Requirement:
    wheel, _, condition = (part.strip() for part in line.partition(";"))
    if wheel.lower().endswith(".whl") and not _NAME_AT.match(wheel):
        address = wheel if _ADDRESS.fullmatch(wheel) else (source.parent / wheel).resolve().as_uri()
        line = f"{address.rpartition('/')[2].partition('-')[0]} @ {address} ; {condition}"
    if len(line) <= _LONGEST and (named := _NAME.match(line)):
        rest, _, marker = (part.strip() for part in line[named.end() :].partition(";"))
        if rest.startswith("@") and _ADDRESS.fullmatch(address := rest[1:].strip()):
            return _requirement(named, f" @ {address}", marker, source)
        if (versions := _specifier(rest.strip("()"), bare=None) if rest else "") is not None:
            return _requirement(named, versions, marker, source)
    raise TfueError(
        f"{line[:80]!r} is no requirement. Write a name, a name with versions such as six==1.16.0, "
        "NAME @ ADDRESS, or the path of a wheel."
    )


def _requirement(named: re.Match[str], versions: str, marker: str, source: Path) -> Requirement:
    if marker and not _MARKER.fullmatch(marker):
        raise TfueError(f"{marker[:80]!r} is no environment marker. One looks like: sys_platform == 'win32'")
    extras = (named[2] or "").replace(" ", "").lower()
    return Requirement(canonical_name(named[1]), source, extras, versions, marker.strip())


def _specifier(text: str, bare: str | None) -> str | None:
    """The specifier in its normal spelling, or None if it is none. `bare` is the operator of a lone version."""
    clauses = []
    for clause in text.lower().split(","):
        parts = _CLAUSE.fullmatch(clause.strip())
        version = _VERSION.fullmatch(parts[2]) if parts and len(text) <= _LONGEST else None
        if not parts or not version or not (parts[1] or bare):
            return None
        # Neither 2.* nor 2.1+cpu can be a minimum.
        operator = parts[1] or ("==" if version["wildcard"] or "+" in clause else bare)
        stage = version["stage"] and _STAGES.get(version["stage"], version["stage"]) + (version["number"] or "0")
        clauses.append(f"{operator}{version['release']}{version['wildcard'] or ''}{stage or ''}{version['rest'] or ''}")
    return ",".join(clauses)
