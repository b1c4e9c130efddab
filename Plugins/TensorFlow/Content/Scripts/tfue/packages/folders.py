"""Lists and copies trees of files."""

import fnmatch
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path


def files_below(folder: Path, skipping: Sequence[str] = ()) -> Iterator[Path]:
    """Follows links. Leaves out bytecode, hidden files, virtual environments and names that match `skipping`."""
    patterns = ("__pycache__", ".*", *skipping)
    for parent, folders, files in os.walk(folder, followlinks=True):
        here = Path(parent)
        for names in (folders, files):
            names[:] = sorted(name for name in names if not any(fnmatch.fnmatch(name, each) for each in patterns))
        folders[:] = [
            name
            for name in folders
            if not (here / name / "pyvenv.cfg").exists() and not here.resolve().is_relative_to((here / name).resolve())
        ]
        yield from (here / name for name in files if (here / name).is_file())


def is_deleted(folder: Path) -> bool:
    """Not if its parent is gone too, as it may then be on a drive that is not plugged in."""
    return not folder.exists() and folder.parent.exists()


def copy_file(source: Path, destination: Path) -> None:
    """The copy can be written even if the source cannot, as in a Perforce workspace."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    destination.unlink(missing_ok=True)
    shutil.copyfile(source, destination)
    destination.chmod(source.stat().st_mode | 0o200)
