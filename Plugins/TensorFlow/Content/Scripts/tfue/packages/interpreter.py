"""Facts about the Python that is running, which an environment made from it shares."""

import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from tfue.packages.requirement import canonical_name


def shared_library() -> Path | None:
    """The libpython to embed. Only its existence counts: Debian's static Python also claims to be shared."""
    major, minor = sys.version_info[:2]
    if sys.platform == "win32":
        candidates = [Path(sys.base_prefix, f"python{major}{minor}.dll")]
    else:
        name = f"libpython{major}.{minor}{sys.abiflags}" + (".dylib" if sys.platform == "darwin" else ".so.1.0")
        candidates = [Path(sys.base_prefix, "lib", name)]
        # LIBDIR is where the build was meant to go, and a Python that has been moved must not use it.
        if (built_for := Path(sysconfig.get_config_var("LIBDIR"))).is_relative_to(sys.base_prefix):
            candidates.append(built_for / name)
    return next(filter(Path.is_file, candidates), None)


def installed_versions(folders: Iterable[str | Path]) -> dict[str, str]:
    """The distributions in these folders, by canonical name. Far quicker than importlib.metadata."""
    versions: dict[str, str] = {}
    for folder in folders:
        for record in sorted(Path(folder).glob("*.*-info")):
            name, _, rest = record.stem.partition("-")
            version = rest.partition("-")[0]  # An egg's name goes on with its Python.
            versions.setdefault(canonical_name(name), version)
    return versions
