"""Where a project's packages come from. A name and a version alone do not say which build is meant."""

import hashlib
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from tfue.packages.index import Indexes
from tfue.packages.plan import Plan
from tfue.packages.programs import without_passwords
from tfue.packages.record import stamps_of
from tfue.packages.variables import expanded

_ARCHIVES = (".whl", ".tar.gz", ".zip")


def index_lines(plan: Plan) -> list[str]:
    """The project's indexes and what its wheel folders hold, in words that are the same on a teammate's machine."""
    lines = []
    for number, (option, address) in enumerate(plan.index):
        if option == "find-links" and (folder := local_path(address)):
            address = " ".join(file.name for file in _archives_in(folder))
        lines.append(f"--{option} {number} {without_passwords(address)}")
    return lines


def local_files(plan: Plan) -> list[Path]:
    """The wheels that the manifests name by path, and their wheel folders with what is in them."""
    named = (local_path(each.versions.lstrip(" @")) for each in plan.requirements)
    folders = [path for option, address in plan.index if option == "find-links" and (path := local_path(address))]
    return [*filter(None, named), *folders, *(file for folder in folders for file in _archives_in(folder))]


def origins_digest(plan: Plan) -> str:
    """Differs wherever the same resolved lines could install different files."""
    direct = [expanded(each.versions) for each in plan.requirements if "@" in each.versions]
    addresses = [without_passwords(each) for each in (*Indexes(plan.index).addresses(), *direct)]
    stamps = stamps_of(filter(Path.is_file, local_files(plan)))
    return hashlib.sha256(ascii([addresses, stamps]).encode()).hexdigest()[:16]


def local_path(address: str) -> Path | None:
    if not (address := expanded(address)).lower().startswith("file:"):
        return None
    parts = urlsplit(address)
    server = "" if parts.netloc in ("", "localhost") else f"//{parts.netloc}"
    return Path(server + url2pathname(parts.path))


def _archives_in(folder: Path) -> list[Path]:
    return [
        folder / name for name in sorted(file.name for file in folder.glob("*")) if name.lower().endswith(_ARCHIVES)
    ]
